#pragma once

#include <memory>

#include "profile/collector.h"
#include "profile/plan.h"

namespace gauger::profile {

// The processes of the `process`, `user` and `slurm` levels, and their CPU, memory and I/O. Each process is read at
// most once a tick. It describes the watched process, and those levels' capacities.
class Census : public Collector {
 public:
  // As of the last tick. Every process is in `system`.
  virtual bool is_member(int pid, Level level) const = 0;
};

// Throws an Error if the process does not exist, or if `slurm` is asked for outside a job. Where the plan's process is
// our own, it keeps few descriptors; otherwise as many as the limit allows, which is the caller's to raise.
std::unique_ptr<Census> open_census(const Plan& plan, Notify notify);

}  // namespace gauger::profile
