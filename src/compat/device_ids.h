#pragma once

#include <algorithm>

#include "model/snapshot.h"

namespace gauger::compat {

// DCGM gives each GPU one number, but every vendor counts from 0. On a node with several vendors, the first of NVIDIA,
// Ascend and AMD keeps its indexes; Ascend's are otherwise raised by 1000 and AMD's by 2000, so that losing one device
// never renumbers another. A slice has its parent's id.
inline int device_id(const Snapshot& snapshot, const DeviceInfo& device) {
  const auto offset_of = [](const DeviceInfo& info) {
    if (info.vendor == "nvidia") return 0;
    return info.vendor == "ascend" ? 1000 : 2000;
  };
  const int offset = offset_of(device);
  const bool comes_later = offset != 0 && std::ranges::any_of(snapshot.devices, [&](const Device& other) {
                             return offset_of(other.info) < offset;
                           });
  return device.index + (comes_later ? offset : 0);
}

}  // namespace gauger::compat
