#include "scheduler/conditions.h"

#include "kube/fields.h"

namespace gauger::scheduler {
namespace {

bool set_unscheduled(const Caller& caller, Instant now, const gang::Pod& known, const std::string& reason,
                     const std::string& message) {
  static const kube::Fields fields{"metadata.uid", "metadata.resourceVersion", "spec.nodeName", "spec.schedulingGates",
                                   "status.conditions"};
  const wire::Json pod = caller.get(path_of(known), &fields);
  const bool has_moved_on = kube::text_at(pod, "metadata.uid") != known.uid ||
                            !kube::text_at(pod, "spec.nodeName").empty() ||
                            kube::items_at(pod, "spec.schedulingGates").empty() != known.gates.empty();
  const wire::Json old = condition_in(pod, "PodScheduled");
  if (has_moved_on || (kube::text_at(old, "reason") == reason && kube::text_at(old, "message") == message))
    return false;

  // The version keeps it from a pod that is bound meanwhile, which the server would let us call unscheduled.
  wire::Json patch{{"metadata", {{"resourceVersion", kube::text_at(pod, "metadata.resourceVersion")}}}};
  const wire::Json condition{{"type", "PodScheduled"}, {"status", "False"}, {"reason", reason}, {"message", message}};
  patch["status"]["conditions"].push_back(dated(condition, old, now));
  caller.send(kube::Request::Method::kStrategicPatch, path_of(known) + "/status", patch);
  return true;
}

}  // namespace

std::vector<Write> conditions_of(const Picture& picture) {
  std::vector<Write> writes;
  for (const gang::Verdict& verdict : picture.verdicts) {
    const auto message = std::make_shared<const std::string>(shortened(verdict.reason));
    for (const auto& pod : verdict.pods) {
      const char* reason = verdict.lacks_room   ? "Unschedulable"
                           : pod->gates.empty() ? "NotEligible"
                                                : "SchedulingGated";
      const auto send = [pod, reason, message](const Caller& caller, Instant now) {
        return set_unscheduled(caller, now, *pod, reason, *message);
      };
      writes.push_back({pod->uid, reason, kSettling, *message, send});
    }
  }
  return writes;
}

wire::Json condition_in(const wire::Json& object, std::string_view type) {
  for (const wire::Json& condition : kube::items_at(object, "status.conditions")) {
    if (kube::text_at(condition, "type") == type) return condition;
  }
  return nullptr;
}

wire::Json dated(wire::Json condition, const wire::Json& old, Instant now) {
  const std::string since = kube::text_at(old, "lastTransitionTime");
  const bool stays = !since.empty() && kube::text_at(old, "status") == kube::text_at(condition, "status");
  condition["lastTransitionTime"] = stays ? since : time_text(now);
  return condition;
}

}  // namespace gauger::scheduler
