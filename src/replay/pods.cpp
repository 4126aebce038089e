#include "replay/pods.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gauger::replay {
namespace {

// Counted in Room, so that pods may share a GPU.
constexpr const char* kGpuResource = "gauger/gpu";

}  // namespace

Room Pod::room() const {
  const Share step = task.share > kWhole ? kWhole : kWhole / kRoomPerGpu;
  return (task.share + step - 1) / step * step / (kWhole / kRoomPerGpu);
}

std::vector<Pod> cut_into_pods(const Job& job, std::size_t place, int gpus_per_pod) {
  std::vector<Pod> pods;
  for (const Task& task : job.tasks) {
    for (Share left = task.share; left > 0; left -= pods.back().task.share) {
      if (std::ssize(pods) == kMostPodsPerJob) {
        throw UsageError(fmt::format("a job of {} would have more than {}; raise --gpus-per-pod, or leave it out",
                                     count_of(job.size() / kWhole, "GPU"), count_of(kMostPodsPerJob, "pod")));
      }
      pods.push_back({place, task});
      pods.back().task.share = task.is_pod ? left : std::min(left, gpus_per_pod * kWhole);
    }
  }
  std::ranges::stable_sort(pods, std::greater{}, &Pod::room);
  return pods;
}

void tell_of_nodes(gang::Dispatcher& dispatcher, const Nodes& nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    dispatcher.set(gang::Node{.name = std::to_string(i),
                              .allocatable = {{kGpuResource, nodes[i] * kRoomPerGpu}, {"pods", kMostPods}}});
  }
}

std::string uid_of(PodId id) { return fmt::format("{:08}", id); }

PodId id_of(const gang::Pod& pod) { return parse_number<PodId>(pod.uid).value(); }

gang::Pod object_of(PodId id, const Pod& pod) {
  return {.uid = uid_of(id),
          .name = uid_of(id),
          .needs = {.requests = {{kGpuResource, pod.room()}}},
          .scheduler_name = std::string(gang::kSchedulerName)};
}

Probe::Probe(const Nodes& nodes, const std::vector<Pod>& pods) : pods_(pods) { tell_of_nodes(dispatcher_, nodes); }

void Probe::hold(PodId id, const std::string& node) {
  gang::Pod pod = object_of(id, pods_[id]);
  pod.node = node;
  dispatcher_.set(std::move(pod));
}

void Probe::let_go(PodId id) { dispatcher_.remove_pod(uid_of(id)); }

bool Probe::fits(const std::vector<PodId>& ids) {
  for (const PodId id : ids) dispatcher_.set(object_of(id, pods_[id]));
  const std::size_t placed = dispatcher_.plan({}, false).size();
  for (const PodId id : ids) let_go(id);
  return placed == ids.size();
}

}  // namespace gauger::replay
