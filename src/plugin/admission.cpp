#include "plugin/admission.h"

#include "plugin/waiting_pod.h"

#include "base/log.h"

namespace gauger::plugin {
namespace {

// The kubelet's answer does not depend on these steps.
void try_to(const std::string& task, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    log_line("cannot " + task + ": " + error.what());
  }
}

Allocation carry_out(const kube::Pod& pod, const std::vector<std::size_t>& counts, const Cluster& cluster,
                     const Offer& offer, const Layout& layout) {
  Allocation allocation = allocate(pod, counts, offer, layout);
  for (const auto& folder : allocation.new_folders) renew_folder(folder);
  kube::Names progress{{offer.model.to_allocate_key(), allocation.left}};
  if (allocation.is_last) progress[kBindPhase] = "success";
  cluster.annotate(pod, progress);
  for (std::size_t i = 0; i < allocation.grants.size(); ++i) {
    log_line("pod " + title_of(pod) + ": container " + allocation.containers[i] +
             " has ASCEND_VISIBLE_DEVICES=" + allocation.grants[i].variables.at("ASCEND_VISIBLE_DEVICES"));
  }
  return allocation;
}

}  // namespace

std::vector<kubelet::Grant> admit(const std::vector<std::size_t>& counts, const Cluster& cluster, const Offer& offer,
                                  const Layout& layout) {
  const auto lock = cluster.lock();
  const auto pods = cluster.pods();
  const kube::Pod& pod = waiting_pod(pods, lock, offer.model, cluster.node());
  const auto release = [&] {
    if (lock) try_to("release the node's lock, so it stays until it expires", [&] { cluster.release_lock(*lock); });
  };
  try {
    Allocation allocation = carry_out(pod, counts, cluster, offer, layout);
    if (allocation.is_last) release();
    return std::move(allocation.grants);
  } catch (const std::exception& error) {
    try_to("mark " + title_of(pod) + " as failed", [&] { cluster.annotate(pod, {{kBindPhase, "failed"}}); });
    release();
    throw Error("pod " + title_of(pod) + ": " + error.what());
  }
}

}  // namespace gauger::plugin
