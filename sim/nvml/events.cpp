#include "sim/nvml/call.h"

namespace gauger::sim::nvml {

struct EventSet {
  std::shared_ptr<XidQueue> queue;
};

namespace {

// A wait looks for a new scenario file this often by itself. Any other call also does, and wakes it.
constexpr Duration kLongestNap{1000};

Duration nap_in(const Scene& scene) {
  Duration nap = kLongestNap;
  for (const Fault& fault : scene.scenario->faults) {
    if (fault.kind != Fault::Kind::kXid) continue;
    const auto last = fault.window.latest(scene.time);
    const Duration next = fault.window.occurrence(last ? last->number + 1 : 0).from;
    if (next > scene.time) nap = std::min(nap, next - scene.time);
  }
  return nap;
}

}  // namespace

Return nvmlDeviceGetSupportedEventTypes(const Handle* handle, unsigned long long* types) {
  return give(__func__, handle, Takes::kGpu, types, [](const Call& /*call*/) { return kEventXid; });
}

Return nvmlEventSetCreate(EventSet** set) {
  const Call call{__func__, Vendor::kNvidia};
  if (const Return code = admit(call); code != kSuccess) return code;
  if (set == nullptr) return kInvalidArgument;
  *set = new EventSet{call.session->stage->new_xid_queue()};
  return kSuccess;
}

Return nvmlEventSetFree(EventSet* set) {
  delete set;
  return kSuccess;
}

// One unsupported type, and nothing is registered. Earlier events are not replayed.
Return nvmlDeviceRegisterEvents(const Handle* handle, unsigned long long types, EventSet* set) {
  return answer(__func__, handle, Takes::kGpu, set, [&](const Call& call) {
    if ((types & ~kEventXid) != 0) return kNotSupported;
    if (types != 0) set->queue->listen_to(*call.device);
    return kSuccess;
  });
}

Return nvmlEventSetWait_v2(EventSet* set, EventData* data, unsigned timeout_ms) {
  if (set == nullptr || data == nullptr) return kInvalidArgument;
  const auto deadline = std::chrono::steady_clock::now() + Duration{timeout_ms};
  for (;;) {
    const Call call{__func__, Vendor::kNvidia};
    if (const Return code = admit(call); code != kSuccess) return code;
    const Duration nap = nap_in(call.scene);
    const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
    if (const auto xid = set->queue->take(std::clamp(left, Duration::zero(), nap))) {
      *data = {.device = handle_of({.device_uuid = xid->device_uuid}),
               .eventType = kEventXid,
               .eventData = static_cast<unsigned long long>(xid->code),
               .gpuInstanceId = xid->instance ? *xid->instance : kNoInstance,
               .computeInstanceId = xid->instance ? 0 : kNoInstance};
      return kSuccess;
    }
    if (left <= nap) return kTimeout;
  }
}

}  // namespace gauger::sim::nvml
