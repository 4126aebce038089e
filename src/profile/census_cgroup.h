#pragma once

#include "host/cgroup_files.h"
#include "profile/census_roster.h"

namespace gauger::profile::census {

// The watched process's cgroup, if little else is in it. Its CPU time less that of the processes that are known to have
// run tells whether a sleeper has woken, and what has escaped their parents' counters.
class OwnCgroup {
 public:
  OwnCgroup(const Proc& proc, const std::vector<host::Mount>& mounts, Roster& roster, const Totals& totals,
            int watched);

  // Finds it anew, and marks and follows the processes in it.
  void find();
  bool is_found() const { return usage_.has_value(); }
  // Nothing but the watched process, its ancestors, its descendants and the monitor is in it.
  bool is_exclusive() const { return usage_ && is_exclusive_; }
  bool holds(int pid) const;

  // After our own clock, which the reading brings up to date, and before the others.
  void begin_tick();
  // Whether more has run in it than was booked, and than `pending`, which is about to be.
  bool has_unexplained(CpuTime pending) const;
  // `has_swept`: every clock was read in this tick.
  void end_tick(bool has_swept, bool is_mark);

  // What the tree has used, and no process's counters show. It falls if they come to show it.
  CpuTime escaped() const { return escaped_; }
  void restart();

 private:
  struct Listing {
    std::unordered_set<int> pids;
    bool is_complete = false;
  };

  std::optional<Listing> list(const std::filesystem::path& folder, bool is_v2) const;
  // False if a process that is no member has turned up in it.
  bool mark(const Listing& listing);
  bool list_again();
  CpuTime unexplained() const { return used_ - totals_.of(kCgroup).cpu; }

  const Proc& proc_;
  Roster& roster_;
  const Totals& totals_;
  int watched_;
  const std::vector<host::Mount>& mounts_;
  bool sees_all_pids_;

  std::filesystem::path folder_;
  bool is_v2_ = false;
  std::optional<host::CgroupClock> usage_;
  bool is_exclusive_ = false;
  CpuTime used_{};
  // What was unexplained when no sleeper can have had a part in it. Nothing until the first sweep.
  std::optional<CpuTime> level_;
  // What was unexplained, less `escaped_`, when it was last known whose that is.
  std::optional<CpuTime> origin_;
  CpuTime escaped_{};
};

}  // namespace gauger::profile::census
