#pragma once

#include <vector>

#include "model/run.h"
#include "model/sample.h"

namespace gauger {

struct Grant {
  std::string device_uuid;
  // Of that device or slice.
  Share share = kWhole;

  bool operator==(const Grant&) const = default;
};

// A scheduler's record of one run on this node. A job without devices has no grants; its record still names it.
struct Allocation {
  Run run;
  // The scheduler's own times. Nothing while it runs.
  Seconds start = 0;
  std::optional<Seconds> end;
  std::vector<Grant> grants;

  bool operator==(const Allocation&) const = default;
};

struct Schedule {
  // The running ones and, for a few minutes, those that have ended.
  std::vector<Allocation> allocations;
  // What the scheduler calls this cluster and this node.
  std::string cluster;
  std::string node;
  CollectorStatus status;
};

// Called from one thread at a time.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // The newest that is known. It waits `patience` at most for an answer that is on its way, and never throws.
  virtual Schedule schedule(const std::vector<DeviceInfo>& devices, Duration patience) = 0;
};

}  // namespace gauger
