#pragma once

#include <vector>

#include "model/run.h"
#include "model/sample.h"

namespace gauger {

struct Grant {
  std::string device_uuid;
  // Of that device or slice. In a run that has ended, 0 is whatever it held of it when an agent last looked.
  Share share = kWhole;

  bool operator==(const Grant&) const = default;
};

// One container of a pod.
struct PodContainer {
  struct Device {
    std::string uuid;
    std::optional<std::uint64_t> memory_limit_bytes;
    // What it says of itself, which is shown only where the driver says nothing.
    std::optional<std::uint64_t> reported_bytes;

    bool operator==(const Device&) const = default;
  };

  std::string name;
  // The runtime's, as in its cgroup.
  std::vector<std::string> ids;
  // In the order of their device files.
  std::vector<Device> devices;

  bool operator==(const PodContainer&) const = default;
};

// A scheduler's record of one run on this node. A job without devices has no grants; its record still names it.
struct Allocation {
  Run run;
  // The scheduler's own times. Nothing while it runs.
  Seconds start = 0;
  std::optional<Seconds> end;
  std::vector<Grant> grants;
  // Of a pod: the UID in its cgroup, which for a static pod is not its own.
  std::string cgroup_uid;
  std::vector<PodContainer> containers;

  bool operator==(const Allocation&) const = default;
};

struct Schedule {
  // The running ones and, for a few minutes, those that have ended.
  std::vector<Allocation> allocations;
  // What the scheduler calls this cluster and this node.
  std::string cluster;
  std::string node;
  CollectorStatus status;
  // Of whatever else it asks.
  std::vector<CollectorStatus> other_statuses;
};

// Called from one thread at a time.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // Each tick's readings, for one that gives out devices by their memory.
  virtual void observe(const Sample& /*sample*/) {}
  // The newest that is known. It waits `patience` at most for an answer that is on its way, and never throws.
  virtual Schedule schedule(const std::vector<DeviceInfo>& devices, Duration patience) = 0;
};

}  // namespace gauger
