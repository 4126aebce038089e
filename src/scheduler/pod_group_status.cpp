#include "scheduler/pod_group_status.h"

#include "kube/fields.h"
#include "scheduler/conditions.h"

namespace gauger::scheduler {
namespace {

using GangState = gang::GangStatus::State;

std::string sig_phase(const Progress& gang) {
  const bool is_old = gang.dialect == gang::Dialect::kOldSig;
  const std::int64_t min = std::max<std::int64_t>(gang.min, 1);
  if (gang.succeeded >= min) return "Finished";
  if (gang.failed > 0 && gang.failed + gang.running + gang.succeeded >= min) return "Failed";
  if (gang.running + gang.succeeded >= min) return "Running";
  if (is_old && gang.bound >= min) return "Scheduled";
  if (is_old && gang.bound > 0) return "Scheduling";
  if (gang.pods < min) return "Pending";
  return is_old ? "PreScheduling" : "Scheduling";
}

std::string volcano_phase(const Progress& gang) {
  if (gang.state == GangState::kWhole) return "Running";
  if (gang.state == GangState::kPartial) return "Unknown";
  if (gang.state == GangState::kEnded && gang.succeeded >= gang.min) return "Completed";
  return gang.state == GangState::kWaiting ? "Inqueue" : "Pending";
}

// Puts a condition among the others, if it is news.
void set_condition(wire::Json& changes, const wire::Json& group, const wire::Json& condition, Instant now) {
  const std::string type = kube::text_at(condition, "type");
  const wire::Json old = condition_in(group, type);
  const auto stays = [&](const char* field) { return kube::text_at(old, field) == kube::text_at(condition, field); };
  if (stays("status") && stays("reason") && stays("message")) return;
  const auto known = kube::items_at(group, "status.conditions");
  wire::Json::array_t all = changes.value("conditions", wire::Json::array_t(known.begin(), known.end()));
  std::erase_if(all, [&](const wire::Json& one) { return kube::text_at(one, "type") == type; });
  all.push_back(dated(condition, old, now));
  changes["conditions"] = std::move(all);
}

wire::Json condition_of(const char* type, bool is_true, const char* reason, std::string_view message) {
  return {{"type", type}, {"status", is_true ? "True" : "False"}, {"reason", reason}, {"message", message}};
}

void set_volcano_conditions(wire::Json& changes, const Progress& gang, const wire::Json& group, Instant now) {
  if (gang.state == GangState::kEnded) return;
  const bool is_whole = gang.state == GangState::kWhole;
  const char* reason = is_whole ? "Scheduled" : gang.lacks_room ? "NotEnoughResources" : "NotEnoughTasks";
  const std::string message = is_whole ? "" : gang.reason;
  set_condition(changes, group, condition_of("Scheduled", is_whole, reason, message), now);
  set_condition(changes, group, condition_of("Unschedulable", !is_whole, reason, message), now);
}

void set_native_condition(wire::Json& changes, const Progress& gang, const wire::Json& group, Instant now) {
  const bool is_first_version = kube::text_at(group, "apiVersion").ends_with("/v1alpha2");
  const char* type = is_first_version ? "PodGroupScheduled" : "PodGroupInitiallyScheduled";
  // It never turns false again.
  if (kube::text_at(condition_in(group, type), "status") == "True") return;
  const bool has_started =
      gang.state == GangState::kWhole || (gang.state == GangState::kEnded && gang.bound >= gang.min);
  const char* reason = has_started ? "Scheduled" : gang.lacks_room ? "Unschedulable" : "NotEligible";
  set_condition(changes, group, condition_of(type, has_started, reason, has_started ? "" : gang.reason), now);
}

}  // namespace

Progress progress_of(const gang::GangStatus& gang, bool lacks_room) {
  using enum gang::MemberStatus::State;
  Progress progress{gang.dialect, gang.namespace_name,    gang.name,  gang.pod_group_uid,
                    gang.state,   shortened(gang.reason), lacks_room, gang.rules.value().min};
  for (const gang::MemberStatus& member : gang.members) {
    const bool has_ended = member.state == kSucceeded || member.state == kFailed;
    ++progress.pods;
    progress.bound += member.holds_devices || (has_ended && !member.node.empty()) ? 1 : 0;
    progress.running += member.state == kRunning ? 1 : 0;
    progress.succeeded += member.state == kSucceeded ? 1 : 0;
    progress.failed += member.state == kFailed ? 1 : 0;
  }
  return progress;
}

wire::Json status_changes(const Progress& progress, const wire::Json& group, Instant now) {
  wire::Json changes = wire::Json::object();
  if (progress.dialect == gang::Dialect::kNative) {
    set_native_condition(changes, progress, group, now);
    return changes;
  }
  const bool is_volcano = progress.dialect == gang::Dialect::kVolcano;
  const std::string before = kube::text_at(group, "status.phase");
  if (!is_volcano && (before == "Finished" || before == "Failed")) return changes;

  const std::string phase = is_volcano ? volcano_phase(progress) : sig_phase(progress);
  if (phase != before) changes["phase"] = phase;
  const auto count = [&](const std::string& name, std::int64_t value) {
    const wire::Json& old = kube::value_at(group, "status." + name);
    if (old.is_null() ? value != 0 : old != value) changes[name] = value;
  };
  count("running", progress.running);
  count("succeeded", progress.succeeded);
  count("failed", progress.failed);
  if (progress.dialect == gang::Dialect::kOldSig) count("scheduled", progress.bound);
  if (is_volcano) {
    set_volcano_conditions(changes, progress, group, now);
  } else if (phase != "Pending" && kube::text_at(group, "status.scheduleStartTime").empty()) {
    changes["scheduleStartTime"] = time_text(now);
  }
  return changes;
}

}  // namespace gauger::scheduler
