#pragma once

#include <map>
#include <span>

#include "model/allocation.h"
#include "owners/portion.h"

namespace gauger::owners {

struct Inventory {
  std::span<const DeviceInfo> devices;
  // By UUID, as last read.
  std::map<std::string, std::uint64_t> memory_bytes;
};

// Gives `pod` its grants, and its containers their devices. The annotations say which devices where there are any,
// and else the kubelet does. Returns why a device is left out, if one is.
std::string grant_devices(Allocation& pod, std::span<const Portion> annotated, std::span<const Portion> by_kubelet,
                          const Inventory& inventory);

}  // namespace gauger::owners
