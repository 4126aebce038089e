#pragma once

#include "profile/census_births.h"
#include "profile/census_cgroup.h"
#include "profile/census_notes.h"
#include "profile/census_strays.h"

namespace gauger::profile::census {

// A tick: it finds who is new and who has run, at the least cost for those who have not.
class Survey {
 public:
  // `cpus` is how many the watched process may run on.
  Survey(Proc& proc, const Membership& membership, const std::vector<host::Mount>& mounts, Notes& notes, int cpus,
         const Need& first);

  // The counters are 0 after the first.
  void tick(const Need& need);
  // In place of a tick at which no figure is due: it keeps up who is a member.
  void find_newcomers(double now);

  const Roster& roster() const { return roster_; }
  const Total& total(Level level) const { return totals_.of(set_of(level)); }
  // With what only the cgroup shows.
  CpuTime cpu(Level level) const { return cpu_.at(static_cast<std::size_t>(level)); }

 private:
  void welcome(Process& process);
  void poll(Process& process);
  void poll_outsiders();
  void look_at(Process& process);
  void look_at_polled();
  void refresh_some();
  void finish_round();

  void rest_sleepers();

  Notes& notes_;
  int watched_;
  int cpus_;
  Totals totals_;
  Roster roster_;
  Round round_;
  Births births_;
  OwnCgroup cgroup_;
  Strays strays_;

  Need need_;
  std::int64_t ticks_ = 0;
  double previous_at_;
  // By the real clock, whatever time the caller gives.
  double previous_began_ = monotonic_now();
  double listed_at_;
  double rested_at_ = kNever;
  double missed_birth_at_ = kNever;
  // Those whose clocks are read at every tick: all but the sleepers in the cgroup.
  std::vector<Process*> polled_;
  // What the clocks in the cgroup have risen by in this tick.
  CpuTime pending_{};
  // The rotation's place, and the turns that it has earned.
  std::size_t next_refreshed_ = 0;
  double refreshes_ = 0;

  bool cgroup_is_due_ = false;
  Process* self_ = nullptr;
  std::array<CpuTime, 3> cpu_{};
};

}  // namespace gauger::profile::census
