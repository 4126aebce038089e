#pragma once

#include <unordered_map>

#include "model/allocation.h"
#include "model/process.h"
#include "model/snapshot.h"

namespace gauger::engine {

// Everything that was learnt in one tick.
struct Observation {
  Instant time;
  Duration uptime{};
  Duration tolerance{};
  std::string cluster;
  std::string node;
  Sample sample;
  Schedule schedule;
  // By PID. A process that is missing here has ended, or cannot be seen.
  std::unordered_map<int, ProcessIdentity> identities;

  // Whether the device answered lately enough for its readings to count.
  bool is_fresh(const DeviceSample& device) const { return device.read_at && uptime - *device.read_at <= tolerance; }
};

// Joins processes to their owners, and owners to their shares. `previous`, which may be null, says who was last seen
// on a device that no longer lists its processes.
Snapshot attribute(const Observation& seen, const Snapshot* previous);

}  // namespace gauger::engine
