#include <thread>

#include "sim/nvml/call.h"

namespace gauger::sim::nvml {

struct EventSet {
  // An event's time, and its place among the scenario's faults.
  using Position = std::pair<Duration, std::size_t>;

  std::mutex mutex;
  // For each registered GPU: the last event handed out, or else when it was registered.
  std::map<const Handle*, Position> cursors;
};

namespace {

constexpr std::chrono::milliseconds kPollPause{10};

// Hands out the earliest XID that has happened since the cursors.
bool take_event(EventSet& set, const Scene& scene, EventData& data) {
  const std::lock_guard lock(set.mutex);
  const auto& faults = scene.scenario->faults;
  std::optional<EventSet::Position> earliest;
  for (const auto& [gpu, cursor] : set.cursors) {
    for (std::size_t place = 0; place < faults.size(); ++place) {
      const Fault& fault = faults[place];
      if (fault.kind != Fault::Kind::kXid) continue;
      if (!scene.aims_at(fault, Vendor::kNvidia, scene.device(gpu->device_uuid), fault.call)) continue;
      Occurrence next = fault.window.latest(cursor.first).value_or(fault.window.occurrence(0));
      if (std::pair(next.from, place) <= cursor) next = fault.window.occurrence(next.number + 1);
      const EventSet::Position position{next.from, place};
      if (position <= cursor || next.from > scene.time || (earliest && *earliest <= position)) continue;
      earliest = position;
      data = {gpu, kEventXid, static_cast<unsigned long long>(fault.code), kNoInstance, kNoInstance};
    }
  }
  if (earliest) set.cursors[data.device] = *earliest;
  return earliest.has_value();
}

}  // namespace

Return nvmlDeviceGetSupportedEventTypes(const Handle* handle, unsigned long long* types) {
  return give(__func__, handle, Takes::kGpu, types, [](const Call& /*call*/) { return kEventXid; });
}

Return nvmlEventSetCreate(EventSet** set) {
  if (const Return code = admit(Call{__func__, Vendor::kNvidia}); code != kSuccess) return code;
  if (set == nullptr) return kInvalidArgument;
  *set = new EventSet;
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
    const std::lock_guard lock(set->mutex);
    if (types != 0) set->cursors.try_emplace(handle, call.scene.time, SIZE_MAX);
    return kSuccess;
  });
}

Return nvmlEventSetWait_v2(EventSet* set, EventData* data, unsigned timeout_ms) {
  if (set == nullptr || data == nullptr) return kInvalidArgument;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{timeout_ms};
  for (;;) {
    const Call call{__func__, Vendor::kNvidia};
    if (const Return code = admit(call); code != kSuccess) return code;
    if (take_event(*set, call.scene, *data)) return kSuccess;
    if (std::chrono::steady_clock::now() >= deadline) return kTimeout;
    std::this_thread::sleep_for(kPollPause);
  }
}

}  // namespace gauger::sim::nvml
