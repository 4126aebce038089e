#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/time.h"

namespace gauger::kubelet {

// One device that the kubelet has given to one container. It knows the pod by name only.
struct Assignment {
  std::string namespace_name;
  std::string pod;
  std::string container;
  // From a device plugin: `nvidia.com/gpu`, and the plugin's id.
  std::string resource;
  std::string id;
  // From DRA, in place of those two.
  struct Claim {
    std::string namespace_name;
    std::string name;
    std::string driver;
    std::string pool;
    std::string device;

    bool operator==(const Claim&) const = default;
  } claim;

  bool is_claimed() const { return !claim.driver.empty(); }
  bool operator==(const Assignment&) const = default;
};

inline std::filesystem::path pod_resources_socket(const std::filesystem::path& kubelet_root) {
  return kubelet_root / "pod-resources" / "kubelet.sock";
}

// In the kubelet's order. Throws an Error that names the socket and the cause.
std::vector<Assignment> list_assignments(const std::filesystem::path& socket, Duration timeout);
// The ids of all the healthy devices that the plugins offer, given out or not. Throws likewise.
std::vector<std::string> list_offered_ids(const std::filesystem::path& socket, Duration timeout);

}  // namespace gauger::kubelet
