#pragma once

#include "host/cgroup_files.h"
#include "profile/census_files.h"
#include "profile/samples.h"

namespace gauger::profile::census {

// What the watched process, its user and its job may use, as of the start.
struct Capacities {
  std::vector<int> affinity;
  int system_cpus = 0;
  std::map<Level, Capacity> levels;
  // Only under a CPU quota.
  std::optional<host::CgroupClock> throttling;
};

Capacities read_capacities(const Proc& proc, const std::vector<host::Mount>& mounts, int pid);

}  // namespace gauger::profile::census
