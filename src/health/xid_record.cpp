#include "health/xid_record.h"

#include <utility>

#include "base/text.h"
#include "health/rules.h"
#include "health/wording.h"
#include "health/xids.h"

namespace gauger::health {
namespace {

// More than NVIDIA has codes.
constexpr std::size_t kMostTallies = 256;
constexpr std::size_t kMostLogBytes = 200;
// Nothing corrects the clock that stamps the kernel's log, so it may gain one part in this many on ours.
constexpr int kMostDrift = 10'000;

Health severity_of(XidClass judged) {
  if (judged == XidClass::kFailure) return Health::kFailure;
  return judged == XidClass::kWarning ? Health::kWarning : Health::kHealthy;
}

Duration quiet_for(Health severity, const HealthRules& rules) {
  return severity == Health::kFailure ? rules.xid_failure_quiet : rules.xid_warning_quiet;
}

Duration uptime_at(Instant time, const Snapshot& now) {
  return now.uptime - std::max(now.time - time, Duration::zero());
}

Incident incident_of(int code, Instant since) {
  return {.rule = std::string(kXidRule),
          .code = code,
          .system = xid_system(code),
          .severity = Health::kHealthy,
          .since = since,
          .last_seen = since};
}

std::string evidence_of(const XidReport& report, std::int64_t heard) {
  std::string evidence = describe(report);
  if (report.earlier) evidence += ", before gauger started";
  if (heard > 1) evidence += ", " + count_of(heard, "time");
  if (!report.text.empty()) evidence += ": " + printable(valid_utf8(report.text.substr(0, kMostLogBytes)));
  return evidence;
}

}  // namespace

std::string describe(const XidReport& report) {
  std::string text = "XID " + std::to_string(report.code) + " (" + std::string(xid_meaning(report.code)) + ")";
  if (report.instance) text += " on MIG instance " + std::to_string(*report.instance);
  if (report.pid) text += " in pid " + std::to_string(*report.pid);
  return text;
}

void XidRecord::recall(const Event& event) {
  if (event.violation && event.violation->condition == Condition::kXid) {
    const auto known = open_.find(static_cast<int>(event.violation->value));
    if (known != open_.end()) known->second.incident.last_seen = event.time;
  }
  if (event.rule != kXidRule || !event.code) return;
  const int code = static_cast<int>(*event.code);
  if (event.kind == kIncidentCleared) {
    open_.erase(code);
    cleared_[code] = event.time;
  } else if (event.kind == kIncidentOpened) {
    Incident& incident = open_.try_emplace(code, Open{incident_of(code, event.time)}).first->second.incident;
    incident.severity = event.severity.value_or(Health::kWarning);
    incident.last_seen = event.time;
    incident.evidence = evidence_of({.code = code, .earlier = true}, 0);
  }
}

void XidRecord::hear(const XidReport& report, const HealthRules& rules, const Snapshot& now, Herald& herald) {
  const XidClass judged = xid_class(report.code, report.text, rules);
  if (!report.earlier) {
    tally(report);
    const char* remark = judged == XidClass::kApplication ? ", no fault of the device" : "";
    herald.violation({.condition = Condition::kXid, .value = report.code}, describe(report) + remark,
                     {Blame::Who::kAlsoJustLeft, report.instance}, report.time);
  }
  if (tells_of_recovery(report.code, report.text)) {
    clear_until(report.time, "the driver asks for no recovery any more", herald);
  } else if (severity_of(judged) > Health::kHealthy) {
    open(report, severity_of(judged), rules, now, herald);
  }
}

void XidRecord::tally(const XidReport& report) {
  auto known = std::ranges::find(tallies_, report.code, &XidTally::code);
  if (known != tallies_.end()) {
    std::rotate(known, known + 1, tallies_.end());
  } else {
    if (tallies_.size() == kMostTallies) tallies_.erase(tallies_.begin());
    tallies_.push_back({.code = report.code, .meaning = std::string(xid_meaning(report.code))});
  }
  ++tallies_.back().count;
  tallies_.back().last = report.time;
}

void XidRecord::open(const XidReport& report, Health severity, const HealthRules& rules, const Snapshot& now,
                     Herald& herald) {
  const Duration uptime = report.earlier ? uptime_at(report.time, now) : now.uptime;
  if (report.earlier) {
    const auto cleared = cleared_.find(report.code);
    if (cleared != cleared_.end() && report.time - uptime / kMostDrift <= cleared->second) return;
    if (now.uptime - uptime >= quiet_for(severity, rules)) return;
  }

  Open& known = open_.try_emplace(report.code, Open{incident_of(report.code, report.time)}).first->second;
  Incident& incident = known.incident;
  // A nonfatal error must neither ease a fatal one nor keep it open.
  if (severity < incident.severity) return;
  known.heard += report.earlier ? 0 : 1;
  if (!report.earlier || known.heard == 0) {
    incident.evidence = evidence_of(report, known.heard);
    incident.last_seen = report.earlier ? std::max(incident.last_seen, report.time) : report.time;
    known.uptime = report.earlier ? uptime_at(incident.last_seen, now) : now.uptime;
  }
  if (severity > std::exchange(incident.severity, severity)) {
    herald.opened(incident, {report.earlier ? Blame::Who::kUnknown : Blame::Who::kAlsoJustLeft, report.instance});
  }
}

void XidRecord::expire(const HealthRules& rules, const Snapshot& now, Herald& herald) {
  for (auto entry = open_.begin(); entry != open_.end();) {
    auto& [code, known] = *entry;
    if (!known.uptime) known.uptime = uptime_at(known.incident.last_seen, now);
    // The classes may have changed since a recalled incident opened.
    const auto chosen = rules.xid_classes.find(code);
    const Health severity = chosen == rules.xid_classes.end() ? known.incident.severity : severity_of(chosen->second);
    const Duration quiet = quiet_for(severity, rules);
    if (severity == Health::kHealthy) {
      herald.cleared(known.incident,
                     "its class is now " + std::string(kXidClassNames[static_cast<int>(chosen->second)]));
    } else if (now.uptime - *known.uptime >= quiet) {
      herald.cleared(known.incident, "it has not come again for " + format_duration(quiet));
    } else {
      if (severity > std::exchange(known.incident.severity, severity)) {
        herald.opened(known.incident, {Blame::Who::kUnknown});
      }
      ++entry;
      continue;
    }
    entry = open_.erase(entry);
  }
}

void XidRecord::clear_until(Instant time, std::string_view why, Herald& herald) {
  std::erase_if(open_, [&](const auto& entry) {
    const auto& [code, known] = entry;
    if (known.incident.last_seen > time) return false;
    herald.cleared(known.incident, why);
    cleared_[code] = time;
    return true;
  });
}

std::vector<Incident> XidRecord::incidents(const HealthRules& rules, const DeviceInfo& device) const {
  std::vector<Incident> incidents;
  for (const auto& [code, known] : open_) {
    Incident& incident = incidents.emplace_back(known.incident);
    const XidClass judged = incident.severity == Health::kFailure ? XidClass::kFailure : XidClass::kWarning;
    incident.advice = for_vendor(xid_advice(code, judged), device);
    incident.clears = "when the device is reset, or after " + format_duration(quiet_for(incident.severity, rules)) +
                      " without this XID";
  }
  return incidents;
}

}  // namespace gauger::health
