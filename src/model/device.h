#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/share.h"

namespace gauger {

enum class Health { kUnknown, kHealthy, kWarning, kFailure };

std::string_view to_string(Health health);
Health health_named(std::string_view name);

// How the UUID of a device that has never given its own begins.
inline constexpr std::string_view kUnidentified = "unidentified-";

// What stays the same while a device, or a slice of one, exists.
struct DeviceInfo {
  std::string uuid;
  // Of a slice (MIG, vNPU): the device that it is cut from.
  std::string parent_uuid;
  // For display: the number that the vendor's own tool shows. A slice has its parent's.
  int index = 0;
  // `nvidia`, `ascend` or `amd`.
  std::string vendor;
  // A slice has its parent's.
  std::string model;
  // The N of /dev/nvidiaN, /dev/davinciN or /dev/dri/renderDN. A slice has its parent's.
  std::optional<int> minor;
  std::string pci_bus_id;
  // Its part of the physical device's compute units.
  Share fraction = kWhole;
  // Of a slice: its size as the vendor names it (`3g.20gb`, `vir04`), and its MIG GPU instance or vNPU id.
  std::string profile;
  std::optional<int> instance;
  // It has no memory of its own, so its total is the host's and its use is its processes'.
  bool unified_memory = false;

  bool is_identified() const { return !uuid.starts_with(kUnidentified); }
  bool is_slice() const { return !parent_uuid.empty(); }
  bool operator==(const DeviceInfo&) const = default;
};

// What changes. Power and energy are a physical device's; a slice has none.
struct Readings {
  // A lost device has failed.
  Health health = Health::kUnknown;
  std::optional<std::uint64_t> memory_total_bytes;
  std::optional<std::uint64_t> memory_used_bytes;
  // Of this device or slice, from 0 to 1.
  std::optional<double> utilization_ratio;
  std::optional<double> power_watts;
  // The driver's own counter, which may start again from 0.
  std::optional<std::uint64_t> energy_millijoules;
  std::optional<double> temperature_celsius;
  // Its clocks are held down by heat or power.
  std::optional<bool> throttled;

  bool operator==(const Readings&) const = default;
};

}  // namespace gauger
