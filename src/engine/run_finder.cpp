#include "engine/run_finder.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gauger::engine {

RunFinder::RunFinder(const Observation& seen) : seen_(seen) {
  for (const Allocation& allocation : seen.schedule.allocations) {
    if (!allocation.run.owner.pod_uid.empty()) {
      add_pod(allocation);
      continue;
    }
    const Allocation*& newest = jobs_[allocation.run.owner.job];
    if (newest == nullptr || allocation.start >= newest->start) newest = &allocation;
  }
}

const Run& RunFinder::run_of(const ProcessIdentity& process) {
  if (!process.slurm_job.empty()) {
    if (const auto job = jobs_.find(process.slurm_job); job != jobs_.end()) return job->second->run;
    // The ledger moves its hours to the real run once the scheduler names it.
    return keep(join(std::array{seen_.node, process.slurm_job, process.user}, "/").insert(0, "job/"),
                {.user = process.user, .job = process.slurm_job});
  }
  if (const Allocation* pod = pod_of(process)) return pod->run;
  // A pod chooses its own Unix user, so that says nothing of who pays.
  if (!process.pod_uid.empty()) return keep("pod/" + process.pod_uid, {.pod_uid = process.pod_uid});
  if (!process.container_id.empty()) {
    return keep("container/" + process.container_id, {.user = process.user, .container_id = process.container_id});
  }
  return keep("user/" + seen_.node + "/" + process.user, {.user = process.user});
}

std::string RunFinder::container_of(const ProcessIdentity& process) const {
  const Allocation* pod = pod_of(process);
  if (pod == nullptr) return "";
  for (const PodContainer& container : pod->containers) {
    if (std::ranges::count(container.ids, process.container_id) > 0) return container.name;
  }
  return "";
}

// A static pod's hash is in an annotation that others can copy, so it goes to the oldest live pod that has it.
void RunFinder::add_pod(const Allocation& pod) {
  pods_[pod.run.owner.pod_uid] = &pod;
  if (pod.cgroup_uid.empty()) return;
  const auto rank = [](const Allocation& one) { return std::pair(one.end.has_value(), one.start); };
  const Allocation*& first = static_pods_[pod.cgroup_uid];
  if (first == nullptr || rank(pod) < rank(*first)) first = &pod;
}

const Allocation* RunFinder::pod_of(const ProcessIdentity& process) const {
  for (const Index* pods : {&pods_, &static_pods_}) {
    if (const auto found = pods->find(process.pod_uid); found != pods->end()) return found->second;
  }
  return nullptr;
}

const Run& RunFinder::keep(const std::string& key, Owner owner) {
  const auto [place, is_new] = runs_.try_emplace(key);
  if (is_new) {
    owner.cluster = seen_.cluster;
    place->second = {.key = key, .owner = std::move(owner)};
  }
  return place->second;
}

}  // namespace gauger::engine
