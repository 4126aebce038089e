#include "health/casebook.h"

#include "health/wording.h"

namespace gauger::health {
namespace {

// An incident flaps once it has come back so often, each time so soon after it eased.
constexpr int kFlappingReturns = 2;
constexpr Duration kSoon = std::chrono::minutes{10};
constexpr Duration kCalm = std::chrono::seconds{60};
// A reset may take a reading away for good, as turning MIG on does.
constexpr Duration kWaitAfterReset = std::chrono::minutes{10};

}  // namespace

bool Casebook::Case::eases(Duration uptime) {
  better_since = better_since.value_or(uptime);
  if (returns >= kFlappingReturns && uptime - *better_since < kCalm) return false;
  better_since.reset();
  eased_at = uptime;
  return true;
}

void Casebook::Case::clear(std::string_view why, Herald& herald) {
  herald.cleared(incident, why);
  incident.severity = Health::kHealthy;
}

void Casebook::recall(const Incident& incident) { cases_[incident.rule][incident.code].incident = incident; }

void Casebook::note_reset(Duration uptime) {
  for (auto& [rule, cases] : cases_) {
    for (auto& [code, known] : cases) known.reset_at = uptime;
  }
}

void Casebook::judge(const Rule& rule, const Verdict& verdict, const DeviceInfo& device, const Snapshot& now,
                     Herald& herald) {
  auto entry = cases_.find(rule.name);
  if (entry == cases_.end()) {
    if (!verdict || verdict->empty()) return;
    entry = cases_.try_emplace(std::string(rule.name)).first;
  }
  auto& cases = entry->second;

  for (auto& [code, known] : cases) {
    if (!known.is_open()) continue;
    if (!verdict) {
      known.better_since.reset();
      const bool overdue = known.reset_at && now.uptime - *known.reset_at >= kWaitAfterReset;
      if (overdue) known.clear("it has not been read since the device was reset", herald);
    } else if (std::ranges::count(*verdict, code, &Finding::code) == 0 && known.eases(now.uptime)) {
      known.clear("", herald);
    }
  }
  if (verdict) {
    for (const Finding& finding : *verdict) confirm(cases[finding.code], rule, finding, device, now, herald);
  }
  std::erase_if(cases, [&](const auto& one) {
    const Case& known = one.second;
    return !known.is_open() && (!known.eased_at || now.uptime - *known.eased_at >= kSoon);
  });
}

void Casebook::confirm(Case& known, const Rule& rule, const Finding& finding, const DeviceInfo& device,
                       const Snapshot& now, Herald& herald) {
  Incident& incident = known.incident;
  known.reset_at.reset();
  if (finding.severity < incident.severity && !known.eases(now.uptime)) return;

  const bool is_worse = finding.severity > incident.severity;
  incident = {.rule = std::string(rule.name),
              .code = finding.code,
              .system = rule.system,
              .severity = finding.severity,
              .since = known.is_open() ? incident.since : now.time,
              .last_seen = now.time,
              .evidence = finding.evidence,
              .advice = for_vendor(finding.advice.empty() ? rule.advice : finding.advice, device),
              .clears = std::string(rule.clears)};
  known.confirmed = true;
  known.better_since.reset();
  if (is_worse) {
    known.returns = known.eased_at && now.uptime - *known.eased_at < kSoon ? known.returns + 1 : 0;
    herald.opened(incident, {Blame::Who::kAlsoJustLeft});
  }
  if (known.returns >= kFlappingReturns) incident.clears += ", and then only after 60 s, as it keeps coming back";
}

void Casebook::clear_all(std::string_view why, Herald& herald) {
  for (auto& [rule, cases] : cases_) {
    for (auto& [code, known] : cases) {
      if (known.is_open()) known.clear(why, herald);
    }
  }
}

std::vector<Incident> Casebook::incidents() const {
  std::vector<Incident> open;
  for (const auto& [rule, cases] : cases_) {
    for (const auto& [code, known] : cases) {
      if (known.is_open() && known.confirmed) open.push_back(known.incident);
    }
  }
  return open;
}

}  // namespace gauger::health
