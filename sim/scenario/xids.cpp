#include "sim/scenario/xids.h"

#include <map>

namespace gauger::sim {

void XidQueue::listen_to(const Device& device) {
  const std::lock_guard lock(mutex_);
  devices_.insert(device.uuid);
}

void XidQueue::add(const Fault& fault, const Scene& scene) {
  const std::lock_guard lock(mutex_);
  for (const Device* device : scene.devices(Vendor::kNvidia)) {
    if (!devices_.contains(device->uuid) || !scene.aims_at(fault, Vendor::kNvidia, device, fault.call)) continue;
    if (bursts_.size() < kLongest) bursts_.push_back({{device->uuid, fault.code, fault.instance}, fault.count});
  }
  added_.notify_all();
}

std::optional<Xid> XidQueue::take(Duration patience) {
  std::unique_lock lock(mutex_);
  if (!added_.wait_for(lock, patience, [this] { return !bursts_.empty(); })) return std::nullopt;
  Xid xid = bursts_.front().xid;
  if (--bursts_.front().left == 0) bursts_.pop_front();
  return xid;
}

std::vector<const Fault*> xids_since(Duration since, const Scene& now) {
  std::multimap<Duration, const Fault*> by_time;
  for (const Fault& fault : now.scenario->faults) {
    const auto last = fault.kind == Fault::Kind::kXid ? fault.window.latest(now.time) : std::nullopt;
    if (!last) continue;
    const auto known = fault.window.latest(since);
    for (auto number = known ? known->number + 1 : 0; number <= last->number && by_time.size() < XidQueue::kLongest;
         ++number) {
      by_time.emplace(fault.window.occurrence(number).from, &fault);
    }
  }
  std::vector<const Fault*> faults;
  faults.reserve(by_time.size());
  for (const auto& [time, fault] : by_time) faults.push_back(fault);
  return faults;
}

}  // namespace gauger::sim
