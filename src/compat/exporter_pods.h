#pragma once

#include "compat/exporter_workloads.h"
#include "kube/objects.h"
#include "kubelet/pod_resources.h"

// dcgm-exporter's pod labels.
namespace gauger::compat {

// A container that has been given a device or a slice.
struct PodOnDevice {
  std::string device_uuid;
  std::string namespace_name;
  std::string pod;
  std::string container;
  // The rest are empty unless they were asked for.
  std::string uid;
  std::string replica;
  kubelet::Assignment::Claim claim;
  kube::Names labels;
};

// It is asked at each scrape, and never waits.
using PodSource = std::function<std::vector<PodOnDevice>(const Snapshot&)>;

struct PodLabelling {
  // `pod_name`, `pod_namespace` and `container_name`.
  bool old_names = false;
  // A shared device's series are repeated for each pod. Otherwise they name the first.
  bool names_all = false;
};

inline constexpr std::size_t kMostPodLabels = 64;

// `snapshot` outlives the result.
Workloads pods_on(const Snapshot& snapshot, std::vector<PodOnDevice> pods, PodLabelling labelling);

// One for each holding of a pod. It names the container if only one has the device.
std::vector<PodOnDevice> pods_that_hold(const Snapshot& snapshot);

}  // namespace gauger::compat
