#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "base/file.h"
#include "host/mounts.h"
#include "host/usage_text.h"

namespace gauger::host {

// One of a cgroup's counters of time, whose file is kept open.
class CgroupClock {
 public:
  // The CPU time of all that has run in it or below it.
  static CgroupClock usage(const std::filesystem::path& folder, bool is_v2);
  // For how long its quota has held it back, added up over the CPUs.
  static CgroupClock throttling(const std::filesystem::path& folder, bool is_v2);

  std::optional<CpuTime> read() const;

 private:
  CgroupClock(const std::filesystem::path& file, std::string_view label, CpuTime unit);

  Descriptor file_;
  std::string_view label_;
  CpuTime unit_;
};

// The tightest of each limit on a cgroup and on those above it.
struct CgroupLimits {
  std::optional<double> quota_cpus;
  // Of the cgroup that has that quota.
  std::optional<CgroupClock> throttling;
  std::optional<int> cpuset_cpus;
  std::optional<std::uint64_t> memory_bytes;
};

enum class LimitsOf { kProcess, kItsJob };

// `cgroups` is the text of /proc/PID/cgroup.
CgroupLimits read_cgroup_limits(const std::vector<Mount>& mounts, std::string_view cgroups, LimitsOf whose);

// The root of a whole hierarchy, and not just of a container's view of it.
bool is_root_cgroup(const std::filesystem::path& folder, bool is_v2);

// Calls `wants_more` for the processes in a cgroup and below it. One of another PID namespace is 0 on v2, and left out
// on v1. False if it was stopped, or the cgroup cannot be read.
bool for_each_in_cgroup(const std::filesystem::path& folder, const std::function<bool(int pid)>& wants_more);

}  // namespace gauger::host
