#pragma once

#include <span>
#include <string_view>

#include "model/device.h"

namespace gauger::owners {

// The device or slice behind an id that a device plugin gave the kubelet, or behind a bare UUID.
struct NamedDevice {
  // Null if the id names none of ours.
  const DeviceInfo* device = nullptr;
  // Of a device that is offered several times: which of these it is, as the plugin writes it.
  std::string replica;
};

// Knows NVIDIA's `GPU-…`, `MIG-…` and `…::2`, GKE's `nvidia0`, `nvidia0/gi3` and `nvidia0/vgpu1`, AMD's PCI addresses
// and Huawei's `Ascend910-3`. HAMi's `UUID-SLOT` names nothing, as its plugins ignore the kubelet's choice.
NamedDevice device_named(std::string_view resource, std::string_view id, std::span<const DeviceInfo> devices);

// What the ids of one device's replicas have in common; empty if `id` is no replica's.
std::string_view replicated_id(std::string_view id);

}  // namespace gauger::owners
