#include "scheduler/placing.h"

#include "kube/fields.h"

namespace gauger::scheduler {
namespace {

using Placement = gang::Release::Placement;
using Result = Attempt::Result;

// All the annotations of a pod may have twice as much.
constexpr std::size_t kLongestCompanions = std::size_t{128} << 10;

void ask_for(const Caller& caller, const Placement& placement, const std::string& companions) {
  const gang::Pod& pod = *placement.pod;
  // The UID keeps the request from a new pod of the same name.
  wire::Json body{{"metadata", {{"name", pod.name}, {"uid", pod.uid}}}};
  const auto annotate = [&](std::string_view key, const std::string& value) {
    body["metadata"]["annotations"][std::string(key)] = value;
  };
  if (!companions.empty() && companions.size() <= kLongestCompanions) annotate(gang::kReleasedWith, companions);
  if (placement.hostname.empty()) {
    body["apiVersion"] = "v1";
    body["kind"] = "Binding";
    body["target"] = {{"kind", "Node"}, {"name", placement.node}};
    caller.send(kube::Request::Method::kPost, path_of(pod) + "/binding", body);
    return;
  }
  annotate(gang::kPinnedTo, placement.node);
  body["spec"]["nodeSelector"][std::string(gang::kHostnameLabel)] = placement.hostname;
  body["spec"]["schedulingGates"].push_back({{"$patch", "delete"}, {"name", gang::kGate}});
  caller.send(kube::Request::Method::kStrategicPatch, path_of(pod), body);
}

// Nothing if it still waits for us.
std::optional<Attempt> look_at(const Caller& caller, const Placement& placement) {
  static const kube::Fields fields{"metadata.uid", "metadata.deletionTimestamp", "spec.nodeName",
                                   "spec.schedulingGates"};
  const wire::Json pod = caller.get(path_of(*placement.pod), &fields);
  if (kube::text_at(pod, "metadata.uid") != placement.pod->uid ||
      !kube::text_at(pod, "metadata.deletionTimestamp").empty()) {
    return Attempt{Result::kRefused, "it has been deleted"};
  }
  const auto is_ours = [](const wire::Json& gate) { return kube::text_at(gate, "name") == gang::kGate; };
  const bool is_done = placement.hostname.empty()
                           ? !kube::text_at(pod, "spec.nodeName").empty()
                           : std::ranges::none_of(kube::items_at(pod, "spec.schedulingGates"), is_ours);
  return is_done ? std::optional(Attempt{}) : std::nullopt;
}

// The others are about our login, the server's load or a time limit, and not about the pod.
bool is_definite(int status) { return status / 100 == 4 && status != 401 && status != 408 && status != 429; }

}  // namespace

Attempt place(const Caller& caller, const Placement& placement, const std::string& companions, bool is_retry) {
  try {
    if (auto known = is_retry ? look_at(caller, placement) : std::nullopt) return *std::move(known);
    try {
      ask_for(caller, placement, companions);
      return {};
    } catch (const kube::Refusal& refusal) {
      if (!is_definite(refusal.status())) throw;
      const Attempt refused{Result::kRefused, refusal.what()};
      // A conflict is also the answer to a request that has been carried out before.
      return refusal.status() == kConflict ? look_at(caller, placement).value_or(refused) : refused;
    }
  } catch (const std::exception& error) {
    return {Result::kInDoubt, error.what()};
  }
}

}  // namespace gauger::scheduler
