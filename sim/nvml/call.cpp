#include "sim/nvml/call.h"

#include <cstdio>

namespace gauger::sim::nvml {

using Kind = Fault::Kind;

const Handle* handle_of(const Handle& name) {
  struct Handles {
    std::mutex mutex;
    std::set<Handle> all;
  };
  // Never destroyed, as clients keep them until they exit.
  static auto* const handles = new Handles;
  const std::lock_guard lock(handles->mutex);
  return &*handles->all.insert(name).first;
}

PciInfo pci_info_at(unsigned char bus) {
  PciInfo info{.bus = bus, .pciDeviceId = 0x10DE};
  std::snprintf(info.busIdLegacy, sizeof info.busIdLegacy, "0000:%02X:00.0", bus);
  std::snprintf(info.busId, sizeof info.busId, "00000000:%02X:00.0", bus);
  return info;
}

Return give_text(const std::string& text, char* buffer, unsigned length) {
  if (buffer == nullptr) return kInvalidArgument;
  return copy_text(text, buffer, length) ? kSuccess : kInsufficientSize;
}

Return strike(const Call& call) {
  if (!call.session) return kDriverNotLoaded;
  call.hang_if_told();
  if (call.suffers(Kind::kNotLoaded)) return kDriverNotLoaded;
  if (call.suffers(Kind::kMismatch)) return kLibRmVersionMismatch;
  if (call.device && call.suffers(Kind::kLost)) return kGpuIsLost;
  if (call.device && call.suffers(Kind::kRefused)) return kNoPermission;
  if (call.suffers(Kind::kUnsupported)) return kNotSupported;
  const Fault* error = call.suffers(Kind::kError);
  return error ? static_cast<Return>(error->code) : kSuccess;
}

Return admit(const Call& call) { return call.session && call.session->starts > 0 ? strike(call) : kUninitialized; }

Return admit(Call& call, const Handle* handle, Takes takes) {
  if (!call.session || call.session->starts == 0) return kUninitialized;
  call.device = handle ? call.scene.device(handle->device_uuid) : nullptr;
  if (call.device == nullptr) return kInvalidArgument;
  if (!handle->slice_uuid.empty()) {
    const auto slices = call.scene.slices(*call.device);
    const auto found = std::ranges::find(slices, handle->slice_uuid, &Slice::uuid);
    if (found == slices.end()) return kInvalidArgument;
    call.slice = *found;
  }
  if (const Return code = strike(call); code != kSuccess) return code;
  return takes == (call.slice ? Takes::kGpu : Takes::kSlice) ? kNotSupported : kSuccess;
}

unsigned compute_instance_of(const Scene& scene, const Device& device, const Slice& slice) {
  return std::ranges::count_if(scene.slices(device),
                               [&](const Slice* other) { return other < &slice && other->instance == slice.instance; });
}

}  // namespace gauger::sim::nvml
