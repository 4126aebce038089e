#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gauger {

// The farthest thing that traffic between two devices crosses over PCIe, from far to near.
enum class Path { kUnknown, kSystem, kNumaNode, kHostBridge, kSwitches, kSwitch, kBoard };

struct Link {
  std::string peer_uuid;
  Path path = Path::kUnknown;
  // Active NVLinks, or the vendor's like of them, to that peer or to the switch that both are on.
  int direct_links = 0;

  bool operator==(const Link&) const = default;
};

// What a physical device says of itself. It is asked seldom, and off the tick.
struct Facts {
  std::string driver_version;
  std::string brand;
  // Of an NVIDIA GPU, in lower case: `volta`, `ampere`, `hopper`.
  std::string architecture;
  std::string serial;
  std::string vbios_version;
  std::string inforom_version;
  std::optional<std::uint64_t> bar1_total_bytes;
  std::optional<double> max_sm_clock_mhz;
  std::optional<double> max_memory_clock_mhz;
  std::optional<double> default_power_limit_watts;
  std::optional<int> pcie_max_generation;
  std::optional<int> pcie_max_width;
  // The CPUs nearest to it, as in `0-11,24-35`.
  std::string cpu_affinity;
  std::optional<int> numa_node;
  std::vector<Link> links;
  // Its XIDs would be heard of, by the driver's events or the kernel's log.
  bool reports_xids = false;

  // One way, at its fastest and widest.
  std::optional<double> pcie_bytes_per_second() const;
  bool operator==(const Facts&) const = default;
};

}  // namespace gauger
