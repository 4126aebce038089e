#include "ledger/faults.h"

#include <set>

#include "ledger/schema.h"
#include "model/postings.h"
#include "wire/snapshot_json.h"

namespace gauger::ledger {
namespace {

constexpr int kFormatWithIncidents = 2;

using NodeAndUuid = Faults::key_type;

std::map<NodeAndUuid, std::vector<Event>> events_of_faults(Database& database, Seconds until) {
  // A reader does not migrate.
  const std::string json = format_of(database) >= kFormatWithIncidents ? "json" : "''";
  auto row = database.prepare(
      "SELECT node, device_uuid, milliseconds, kind, message, " + json +
      " FROM events WHERE kind IN ('device_down', 'device_up', 'incident_opened', 'incident_cleared')"
      " AND milliseconds < ? AND (kind LIKE 'device%' OR message LIKE '%failure%') ORDER BY milliseconds, kind");
  std::map<NodeAndUuid, std::vector<Event>> events;
  for (row.bind(until * 1000); row.next();) {
    const NodeAndUuid device{std::string{row.text()}, std::string{row.text()}};
    Event event{
        .time = Instant{Duration{row.integer()}}, .kind = std::string(row.text()), .message = std::string(row.text())};
    if (event.kind == kIncidentOpened || event.kind == kIncidentCleared) {
      const std::string_view whole = row.text();
      if (whole.empty()) continue;
      event = wire::event_from_json(whole);
      if (event.severity != Health::kFailure) continue;
    }
    events[device].push_back(std::move(event));
  }
  return events;
}

// When the agent that watched the device at `time.from` stopped; `time.to` if it did not.
Seconds end_of_watch(Database& database, const NodeAndUuid& device, Interval time) {
  auto row = database.prepare(
      "SELECT s.started, s.ended FROM devices d JOIN spans s ON s.device_id = d.id WHERE d.node = ? AND d.uuid = ? "
      "AND s.run_id = 0 AND s.kind = ? AND s.started >= ? AND s.started < ? ORDER BY s.started");
  row.bind(device.first, device.second, static_cast<int>(SpanKind::kCapacity), round_down(time.from, kDay), time.to);
  Seconds end = time.from;
  while (row.next()) {
    const Interval watch{row.integer(), row.integer()};
    if (watch.from > time.from && (watch.from != end || watch.from % kDay != 0)) return end;
    end = std::max(end, watch.to);
  }
  return time.to;
}

// Follows one device's events. An agent that starts again says nothing of a device that is back, but clears the
// incidents that it finds stored. So a fault without an incident ends with the agent that saw it.
class FaultFollower {
 public:
  FaultFollower(Database& database, const NodeAndUuid& device) : database_(database), device_(device) {}

  void hear(const Event& event) {
    const Seconds time = to_seconds(event.time);
    end_if_unwatched(time);
    if (event.kind == "device_down") {
      begin(time, event);
    } else if (event.kind == kIncidentOpened) {
      begin(time, event);
      if (incidents_.empty()) faults_.back().incident = evidence_in(event.message);
      incidents_.emplace(event.rule, event.code);
    } else if (event.kind == "device_up" || (incidents_.erase({event.rule, event.code}) > 0 && incidents_.empty())) {
      incidents_.clear();
      if (is_down()) faults_.back().time.to = time;
    }
  }

  std::vector<Fault> finish() {
    end_if_unwatched(kEndOfTime);
    return std::move(faults_);
  }

 private:
  // Without the holders, as a finding is sent to one owner, who need not learn of the others.
  static std::string evidence_in(std::string_view message) {
    constexpr std::string_view kSeverity = "failure: ";
    if (const auto at = message.find(kSeverity); at != std::string_view::npos) {
      message.remove_prefix(at + kSeverity.size());
    }
    return std::string(message.substr(0, message.find("; held by ")));
  }

  bool is_down() const { return !faults_.empty() && faults_.back().time.to == kEndOfTime; }

  void begin(Seconds time, const Event& event) {
    if (!is_down()) faults_.push_back({{time, kEndOfTime}, event.message});
  }

  void end_if_unwatched(Seconds now) {
    if (!is_down() || !incidents_.empty() || faults_.back().time.from == now) return;
    const Seconds end = end_of_watch(database_, device_, {faults_.back().time.from, now});
    if (end < now) faults_.back().time.to = end;
  }

  Database& database_;
  const NodeAndUuid& device_;
  std::vector<Fault> faults_;
  // The failures that are open, by rule and code.
  std::set<std::pair<std::string, std::optional<std::int64_t>>> incidents_;
};

}  // namespace

Faults faults_during(Database& database, Interval time) {
  Faults all;
  for (const auto& [device, events] : events_of_faults(database, time.to)) {
    FaultFollower follower(database, device);
    for (const Event& event : events) follower.hear(event);
    auto faults = follower.finish();
    std::erase_if(faults, [&](const Fault& fault) { return fault.time.within(time).empty(); });
    if (!faults.empty()) all.emplace(device, std::move(faults));
  }
  return all;
}

}  // namespace gauger::ledger
