#pragma once

#include <algorithm>

#include "model/snapshot.h"

namespace gauger::compat {

// DCGM gives each GPU one number, but every vendor counts from 0. On a node with several vendors, the first of NVIDIA,
// Ascend and AMD keeps its indexes; Ascend's are otherwise raised by 1000 and AMD's by 2000, so that losing one device
// never renumbers another. A slice has its parent's id.
inline int device_id(const Snapshot& snapshot, const DeviceInfo& device) {
  // A vendor is there if it has a device, or a driver that is failing.
  const auto has = [&](std::string_view vendor, std::string_view driver) {
    const auto is_its_device = [&](const Device& other) { return other.info.vendor == vendor; };
    const auto is_its_failure = [&](const CollectorStatus& collector) {
      return collector.name == driver && collector.state == CollectorStatus::State::kFailing;
    };
    return std::ranges::any_of(snapshot.devices, is_its_device) ||
           std::ranges::any_of(snapshot.collectors, is_its_failure);
  };
  if (device.vendor == "nvidia") return device.index;
  if (device.vendor == "ascend") return device.index + (has("nvidia", "nvml") ? 1000 : 0);
  return device.index + (has("nvidia", "nvml") || has("ascend", "dcmi") ? 2000 : 0);
}

}  // namespace gauger::compat
