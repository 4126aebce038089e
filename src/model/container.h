#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gauger {

// What one container of a pod has of one device.
struct ContainerUse {
  std::string name;
  // The device's place among the container's own, from 0, in the order of their device files.
  int position = 0;
  std::optional<std::uint64_t> memory_limit_bytes;
  // 0 if it has no process there.
  std::optional<std::uint64_t> memory_bytes;
  // The driver gave no figure, so that one is the container's own word. It never reaches the books.
  bool self_reported = false;
  // Its part of the device's utilisation.
  std::optional<double> utilization_ratio;
  bool estimated = false;

  bool operator==(const ContainerUse&) const = default;
};

}  // namespace gauger
