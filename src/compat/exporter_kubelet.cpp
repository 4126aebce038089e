#include "compat/exporter_kubelet.h"

#include "base/log.h"
#include "base/text.h"
#include "owners/device_ids.h"

namespace gauger::compat {
namespace {

constexpr std::string_view kNvidiaResource = "nvidia.com/gpu";

// NVIDIA's plugin writes the same ids under a resource that has been renamed.
owners::NamedDevice device_behind(const kubelet::Assignment& assignment, std::span<const DeviceInfo> devices) {
  auto named = owners::device_named(assignment.resource, assignment.id, devices);
  return named.device != nullptr ? named : owners::device_named(kNvidiaResource, assignment.id, devices);
}

}  // namespace

KubeletPods::KubeletPods(KubernetesOptions options, Ask ask, std::unique_ptr<PodDetails> details, const Clock& clock)
    : options_(std::move(options)), ask_(std::move(ask)), details_(std::move(details)), clock_(clock) {}

void KubeletPods::refresh() {
  try {
    auto assignments = ask_();
    std::erase_if(assignments, [&](const kubelet::Assignment& one) { return !is_wanted(one); });
    const std::scoped_lock lock(mutex_);
    assignments_ = std::move(assignments);
    answered_ = clock_.uptime();
    if (!std::exchange(failure_, "").empty()) log_line("the kubelet answers again");
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(failure_, error.what()).empty()) log_line("warning: pod labels need the kubelet: " + failure_);
  }
  const std::string problem = details_ ? details_->problem() : "";
  if (std::exchange(logged_problem_, problem) != problem && !problem.empty()) {
    log_line("warning: some pod labels need the API server: " + problem);
  }
}

std::vector<PodOnDevice> KubeletPods::on(const Snapshot& snapshot) {
  std::vector<DeviceInfo> devices;
  devices.reserve(snapshot.devices.size());
  for (const Device& device : snapshot.devices) devices.push_back(device.info);

  const std::scoped_lock lock(mutex_);
  std::vector<PodOnDevice> pods;
  if (clock_.uptime() - answered_ > kKeptFor) return pods;
  for (const kubelet::Assignment& one : assignments_) {
    PodOnDevice pod{.namespace_name = one.namespace_name, .pod = one.pod, .container = one.container};
    if (one.is_claimed()) {
      pod.device_uuid = details_->uuid_of(one.claim);
      pod.claim = one.claim;
    } else if (const auto named = device_behind(one, devices); named.device != nullptr) {
      pod.device_uuid = named.device->uuid;
      if (options_.shows_replicas) pod.replica = named.replica;
    } else if (!devices.empty()) {
      warn_of_stranger(one);
    }
    if (pod.device_uuid.empty()) continue;
    if (details_) details_->complete(pod);
    pods.push_back(std::move(pod));
  }
  return pods;
}

std::vector<std::string> KubeletPods::troubles() const {
  std::vector<std::string> troubles;
  if (const std::string problem = details_ ? details_->problem() : ""; !problem.empty()) {
    troubles.push_back("kubernetes: " + problem);
  }
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) troubles.push_back("kubelet: " + failure_);
  return troubles;
}

bool KubeletPods::is_wanted(const kubelet::Assignment& assignment) const {
  if (assignment.is_claimed()) return options_.reads_claims && details_;
  const std::string& resource = assignment.resource;
  return resource == kNvidiaResource || resource.starts_with("nvidia.com/mig-") || resource == "amd.com/gpu" ||
         std::ranges::count(options_.resources, resource) > 0;
}

void KubeletPods::warn_of_stranger(const kubelet::Assignment& assignment) {
  if (!strangers_.insert(assignment.resource).second) return;
  log_line("warning: the kubelet's " + assignment.resource + " " + quote(assignment.id) +
           " is no device of this node, so its pod is not named; under HAMi, use `gauger agent --kubernetes "
           "--dcgm-counters default`");
}

}  // namespace gauger::compat
