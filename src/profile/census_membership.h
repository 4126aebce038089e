#pragma once

#include <set>

#include "profile/census_process.h"
#include "profile/plan.h"

namespace gauger::profile::census {

// What ties a process to a Slurm job. Each is empty if it has none.
struct JobSigns {
  // A raw id or a SLUID.
  std::string cgroup;
  std::string id;
  std::string node;
  bool is_step_daemon = false;

  bool any() const { return !cgroup.empty() || !id.empty(); }
};

JobSigns job_signs(std::string_view cgroups, std::string_view environment);

// Whether `other` is in the job of `watched`, on its node. One that shows no job goes with its parent.
bool is_in_job(const JobSigns& watched, const JobSigns& other, bool parent_is);

// Decides at which levels a process counts.
class Membership {
 public:
  // Throws an Error if the process does not exist, or if `slurm` is asked for outside a job.
  Membership(const Plan& plan, const Proc& proc);

  int watched() const { return watched_; }
  unsigned uid() const { return uid_; }
  const JobSigns& job() const { return job_; }
  // Those that are sampled.
  Sets levels() const { return levels_; }

  // `parent` is its parent's standing, and `before` what it has been granted already, which it keeps.
  Standing judge(int pid, const Family& family, const Standing& parent, const Standing& before = {}) const;

 private:
  const Proc& proc_;
  int watched_;
  std::uint64_t watched_start_ = 0;
  bool descendants_only_;
  bool wants_ranks_;
  Sets levels_ = 0;
  unsigned uid_ = 0;
  JobSigns job_;
  // Each with its start, as the number may be used again.
  std::map<int, std::uint64_t> helpers_;
  std::set<int> ancestors_;
};

}  // namespace gauger::profile::census
