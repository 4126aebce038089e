#include "sim/nvml/call.h"

namespace gauger::sim::nvml {
namespace {

// A GPU is first touched when its handle is asked for, so its faults strike here too.
Return give_handle(const Call& call, const Handle** handle, Return if_unknown) {
  if (const Return code = admit(call); code != kSuccess) return code;
  if (handle == nullptr) return kInvalidArgument;
  if (call.device == nullptr) return if_unknown;
  *handle = handle_of(*call.device, call.slice);
  return kSuccess;
}

}  // namespace

Return nvmlInit_v2() {
  const Call call{__func__, Vendor::kNvidia};
  const Return code = strike(call);
  if (code == kSuccess) ++call.session->starts;
  return code;
}

Return nvmlInitWithFlags(unsigned /*flags*/) { return nvmlInit_v2(); }

Return nvmlShutdown() {
  const auto session = current_session();
  if (!session || session->starts == 0) return kUninitialized;
  --session->starts;
  return kSuccess;
}

const char* nvmlErrorString(Return code) {
  return code == kSuccess ? "Success" : "Error from gauger's stand-in driver";
}

Return nvmlSystemGetDriverVersion(char* version, unsigned length) {
  const Call call{__func__, Vendor::kNvidia};
  const Return code = admit(call);
  return code != kSuccess ? code : give_text(call.scene.scenario->drivers.nvml_version, version, length);
}

Return nvmlDeviceGetCount_v2(unsigned* count) {
  const Call call{__func__, Vendor::kNvidia};
  if (const Return code = admit(call); code != kSuccess) return code;
  if (count == nullptr) return kInvalidArgument;
  *count = call.scene.devices(Vendor::kNvidia).size();
  return kSuccess;
}

Return nvmlDeviceGetHandleByIndex_v2(unsigned index, const Handle** handle) {
  Call call{__func__, Vendor::kNvidia};
  if (!call.session) return kUninitialized;
  const auto devices = call.scene.devices(Vendor::kNvidia);
  if (index < devices.size()) call.device = devices[index];
  return give_handle(call, handle, kInvalidArgument);
}

Return nvmlDeviceGetHandleByUUID(const char* uuid, const Handle** handle) {
  Call call{__func__, Vendor::kNvidia};
  if (!call.session) return kUninitialized;
  if (uuid == nullptr) return kInvalidArgument;
  for (const Device* device : call.scene.devices(Vendor::kNvidia)) {
    const auto slices = call.scene.slices(*device);
    const auto slice = std::ranges::find(slices, uuid, &Slice::uuid);
    if (slice != slices.end()) call.slice = *slice;
    if (slice != slices.end() || device->uuid == uuid) call.device = device;
  }
  return give_handle(call, handle, kNotFound);
}

Return nvmlDeviceGetUUID(const Handle* handle, char* uuid, unsigned length) {
  return answer(__func__, handle, Takes::kEither, uuid, [&](const Call& call) {
    return give_text(call.slice ? call.slice->uuid : call.device->uuid, uuid, length);
  });
}

Return nvmlDeviceGetName(const Handle* handle, char* name, unsigned length) {
  return answer(__func__, handle, Takes::kEither, name, [&](const Call& call) {
    return give_text(call.device->model + (call.slice ? " MIG " + call.slice->profile : ""), name, length);
  });
}

Return nvmlDeviceGetIndex(const Handle* handle, unsigned* index) {
  return give(__func__, handle, Takes::kGpu, index, [](const Call& call) {
    const auto devices = call.scene.devices(Vendor::kNvidia);
    return std::ranges::find(devices, call.device) - devices.begin();
  });
}

Return nvmlDeviceGetMinorNumber(const Handle* handle, unsigned* minor) {
  return give(__func__, handle, Takes::kGpu, minor, [](const Call& call) { return call.device->minor; });
}

Return nvmlDeviceGetPciInfo_v3(const Handle* handle, PciInfo* pci) {
  return give(__func__, handle, Takes::kGpu, pci, [](const Call& call) { return pci_info_at(call.device->bus); });
}

}  // namespace gauger::sim::nvml
