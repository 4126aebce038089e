#include "health/examiner.h"

#include <tuple>

#include "health/casebook.h"
#include "health/policies.h"
#include "health/resets.h"
#include "health/xid_record.h"

namespace gauger::health {
namespace {

// All that is remembered of one physical device.
struct Chart {
  // Nothing while it is only recalled.
  std::optional<DeviceInfo> info;
  Roster roster;
  Counters counters;
  ResetSigns resets;
  Casebook cases;
  XidRecord xids;
  Breaches breaches;
};

// A silent device is down in the books by itself, and its health is unknown.
Health worst_of(const std::vector<Incident>& incidents, std::string_view also_but = {}) {
  Health worst = Health::kUnknown;
  for (const Incident& incident : incidents) {
    if (incident.rule != kSilentRule && incident.rule != also_but) worst = std::max(worst, incident.severity);
  }
  return worst;
}

Verdict unexplained(Health by_driver, Health by_incidents) {
  if (by_driver == Health::kUnknown) return std::nullopt;
  if (by_driver <= std::max(by_incidents, Health::kHealthy)) return well();
  return std::vector<Finding>{{by_driver, "the driver reports a " + std::string(to_string(by_driver))}};
}

Instant earliest_news(const Snapshot& snapshot, const std::string& uuid) {
  Instant earliest = snapshot.time;
  for (const XidReport& report : snapshot.xids) {
    if (!report.earlier && report.device_uuid == uuid) earliest = std::min(earliest, report.time);
  }
  return earliest;
}

}  // namespace

struct Examiner::State {
  HealthRules rules;
  PolicyLimits limits;
  std::map<std::string, Chart> charts;

  void hear_xids(Chart& chart, const Snapshot& snapshot, Herald& herald) const {
    for (const XidReport& report : snapshot.xids) {
      if (report.device_uuid == chart.info->uuid) chart.xids.hear(report, rules, snapshot, herald);
    }
  }

  // The worst first, and of equals the oldest, which is the likeliest cause.
  std::vector<Incident> incidents_of(const Chart& chart) const {
    std::vector<Incident> incidents = chart.xids.incidents(rules, *chart.info);
    std::ranges::move(chart.cases.incidents(), std::back_inserter(incidents));
    std::ranges::sort(incidents, [](const Incident& one, const Incident& other) {
      return std::tie(other.severity, one.since, one.rule, one.code) <
             std::tie(one.severity, other.since, other.rule, other.code);
    });
    return incidents;
  }

  void examine(std::span<Device> family, Snapshot& snapshot) {
    Device& device = family.front();
    Chart& chart = charts[device.info.uuid];
    chart.info = device.info;
    chart.roster.update(family, snapshot);
    chart.counters.read(device.telemetry, snapshot.uptime);
    Herald herald(device.info, chart.roster, snapshot.time, earliest_news(snapshot, device.info.uuid), snapshot.events);

    // An XID that comes with the sign of a reset may be later than the reset, so it stays.
    if (const auto sign = chart.resets.read(device, chart.counters)) {
      chart.xids.clear_until(Instant::max(), *sign, herald);
      chart.cases.note_reset(snapshot.uptime);
    }
    hear_xids(chart, snapshot, herald);
    chart.xids.expire(rules, snapshot, herald);
    tell_of_rises(device.telemetry, chart.counters, herald);
    chart.breaches.check(device, limits, snapshot.uptime, herald);

    const Subject subject{device, device.telemetry, chart.counters, family.size() > 1};
    for (const Rule& rule : health::rules())
      chart.cases.judge(rule, rule.check(subject), device.info, snapshot, herald);
    Health by_driver = Health::kUnknown;
    for (const Device& member : family) by_driver = std::max(by_driver, member.readings.health);
    const Verdict verdict = unexplained(by_driver, worst_of(incidents_of(chart), kDriverRule.name));
    chart.cases.judge(kDriverRule, verdict, device.info, snapshot, herald);

    device.incidents = incidents_of(chart);
    device.breaches = chart.breaches.in_force();
    if (device.facts.reports_xids || !chart.xids.tallies().empty()) device.xid_tallies = chart.xids.tallies();
    if (device.silent) return;
    for (Device& member : family) member.readings.health = std::max(by_driver, worst_of(device.incidents));
  }

  // An XID of a device that we have never seen is still a violation.
  void tell_of_strays(Snapshot& snapshot) const {
    for (const XidReport& report : snapshot.xids) {
      const auto chart = charts.find(report.device_uuid);
      if (report.earlier || (chart != charts.end() && chart->second.info)) continue;
      snapshot.events.push_back({.time = report.time,
                                 .kind = std::string(kViolationEvent),
                                 .device_uuid = report.device_uuid,
                                 .message = "a device that is not listed: " + describe(report),
                                 .violation = Violation{.condition = Condition::kXid, .value = report.code}});
    }
  }

  // Returns whether the device has gone, and if so tells its last news.
  bool sees_off(Chart& chart, Snapshot& snapshot) const {
    if (!chart.info || find_device(snapshot, chart.info->uuid) != nullptr) return false;
    chart.roster.update({}, snapshot);
    Herald herald(*chart.info, chart.roster, snapshot.time, earliest_news(snapshot, chart.info->uuid), snapshot.events);
    hear_xids(chart, snapshot, herald);
    constexpr std::string_view kGone = "the device has gone";
    chart.xids.clear_until(Instant::max(), kGone, herald);
    chart.cases.clear_all(kGone, herald);
    return true;
  }
};

Examiner::Examiner(HealthRules rules, PolicyLimits limits) : state_(new State{std::move(rules), limits}) {}
Examiner::~Examiner() = default;

void Examiner::examine(Snapshot& snapshot) {
  for (const auto family : families_of(std::span(snapshot.devices))) state_->examine(family, snapshot);
  state_->tell_of_strays(snapshot);
  for (auto chart = state_->charts.begin(); chart != state_->charts.end();) {
    chart = state_->sees_off(chart->second, snapshot) ? state_->charts.erase(chart) : std::next(chart);
  }
}

void Examiner::recall(std::span<const Event> events) {
  std::map<std::tuple<std::string, std::string, std::optional<std::int64_t>>, Incident> open;
  for (const Event& event : events) {
    if (event.violation || event.rule == kXidRule) {
      state_->charts[event.device_uuid].xids.recall(event);
    } else if (event.kind == kIncidentCleared) {
      open.erase({event.device_uuid, event.rule, event.code});
    } else if (event.kind == kIncidentOpened) {
      const Incident first{.rule = event.rule, .code = event.code, .since = event.time};
      open.try_emplace({event.device_uuid, event.rule, event.code}, first).first->second.severity =
          event.severity.value_or(Health::kWarning);
    }
  }
  for (const auto& [key, incident] : open) {
    Chart& chart = state_->charts[std::get<0>(key)];
    chart.cases.recall(incident);
    chart.resets.recall(incident.rule);
  }
}

}  // namespace gauger::health
