#include "sim/nvml/call.h"

namespace gauger::sim::nvml {
namespace {

constexpr unsigned kMultiprocessorsPerUnit = 14;

}  // namespace

Return nvmlDeviceGetMigMode(const Handle* handle, unsigned* current, unsigned* pending) {
  return answer(__func__, handle, Takes::kGpu, pending ? current : nullptr, [&](const Call& call) {
    if (call.device->slices.empty()) return kNotSupported;
    *current = *pending = in_mig_mode(call) ? 1 : 0;
    return kSuccess;
  });
}

Return nvmlDeviceGetMaxMigDeviceCount(const Handle* handle, unsigned* count) {
  return give(__func__, handle, Takes::kGpu, count,
              [](const Call& call) { return call.device->slices.empty() ? 0 : call.device->units; });
}

Return nvmlDeviceGetMigDeviceHandleByIndex(const Handle* handle, unsigned index, const Handle** slice) {
  return answer(__func__, handle, Takes::kGpu, slice, [&](const Call& call) {
    if (!in_mig_mode(call)) return kNotSupported;
    if (std::cmp_greater_equal(index, call.device->units)) return kInvalidArgument;
    // A slice takes the slot where its compute slices begin, which leaves empty slots between the large ones.
    unsigned slot = 0;
    for (const Slice* each : call.scene.slices(*call.device)) {
      if (slot == index) {
        *slice = handle_of(*call.device, each);
        return kSuccess;
      }
      slot += each->units;
    }
    return kNotFound;
  });
}

Return nvmlDeviceIsMigDeviceHandle(const Handle* handle, unsigned* is_slice) {
  return give(__func__, handle, Takes::kEither, is_slice, [](const Call& call) { return call.slice != nullptr; });
}

Return nvmlDeviceGetGpuInstanceId(const Handle* handle, unsigned* id) {
  return give(__func__, handle, Takes::kSlice, id, [](const Call& call) { return call.slice->instance; });
}

Return nvmlDeviceGetComputeInstanceId(const Handle* handle, unsigned* id) {
  return give(__func__, handle, Takes::kSlice, id,
              [](const Call& call) { return compute_instance_of(call.scene, *call.device, *call.slice); });
}

Return nvmlDeviceGetAttributes_v2(const Handle* handle, DeviceAttributes* attributes) {
  return give(__func__, handle, Takes::kSlice, attributes, [](const Call& call) {
    const auto units = static_cast<unsigned>(call.slice->units);
    return DeviceAttributes{.multiprocessorCount = units * kMultiprocessorsPerUnit,
                            .gpuInstanceSliceCount = static_cast<unsigned>(call.slice->instance_units),
                            .computeInstanceSliceCount = units,
                            .memorySizeMB = call.slice->memory_bytes / kMebibyte};
  });
}

}  // namespace gauger::sim::nvml
