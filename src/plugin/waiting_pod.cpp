#include "plugin/waiting_pod.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace gauger::plugin {
namespace {

// `namespace/name`; empty for the old form.
std::string holder_of(std::string_view lock) {
  const auto parts = split(lock, ',');
  if (parts.size() == 1) return {};
  if (parts.size() != 3) throw Error("the node's lock " + quote(lock) + " is not like TIME,NAMESPACE,POD");
  return std::string(parts[1]) + "/" + std::string(parts[2]);
}

bool could_be_asked_for(const kube::Pod& pod, const Model& model) {
  const auto wants_chips = [&](const kube::Container& container) { return limit_of(container, model.resource) > 0; };
  return pod.phase == "Pending" && annotation_of(pod, kBindPhase) != "failed" &&
         std::ranges::any_of(pod.containers, wants_chips);
}

// Another vendor's plugin may have said `success` already.
bool waits_without_lock(const kube::Pod& pod, const Model& model, const std::string& node) {
  const std::string_view phase = annotation_of(pod, kBindPhase);
  return could_be_asked_for(pod, model) && (phase == "allocating" || phase == "success") &&
         pod.annotations.contains("hami.io/bind-time") && annotation_of(pod, "hami.io/vgpu-node") == node &&
         annotation_of(pod, model.to_allocate_key()).find_first_not_of(';') != std::string_view::npos;
}

}  // namespace

std::string_view annotation_of(const kube::Pod& pod, std::string_view key) {
  const auto found = pod.annotations.find(key);
  return found == pod.annotations.end() ? std::string_view() : found->second;
}

std::int64_t limit_of(const kube::Container& container, std::string_view resource) {
  const auto found = container.limits.find(resource);
  return found == container.limits.end() ? 0 : found->second;
}

std::string title_of(const kube::Pod& pod) { return pod.namespace_name + "/" + pod.name; }

const kube::Pod& waiting_pod(const std::vector<kube::Pod>& pods, const std::optional<std::string>& lock,
                             const Model& model, const std::string& node) {
  const std::string cure = "; pods that ask for " + model.resource + " must be placed by HAMi's scheduler";
  if (const std::string holder = holder_of(lock.value_or("")); !holder.empty()) {
    const auto pod = std::ranges::find(pods, holder, [](const kube::Pod& one) { return title_of(one); });
    if (pod != pods.end() && could_be_asked_for(*pod, model)) return *pod;
    throw Error("the node is locked for " + quote(holder) + ", which is not waiting here for a chip" + cure);
  }
  std::vector<const kube::Pod*> waiting;
  for (const kube::Pod& pod : pods) {
    if (waits_without_lock(pod, model, node)) waiting.push_back(&pod);
  }
  if (waiting.empty()) throw Error("no pod on this node has been assigned a chip that it still lacks" + cure);
  if (waiting.size() > 1) {
    throw Error("both " + title_of(*waiting[0]) + " and " + title_of(*waiting[1]) +
                " are waiting, and the node's lock names neither; create the pod again");
  }
  return *waiting.front();
}

}  // namespace gauger::plugin
