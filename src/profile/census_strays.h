#pragma once

#include "profile/census_cgroup.h"
#include "profile/census_round.h"

namespace gauger::profile::census {

// A process whose parent ended before either was seen has no line to the tree. It is taken for the tree's if something
// in the tree ended within a tick of its birth, and it has a process group, a session or an own cgroup of the tree's.
class Strays {
 public:
  Strays(const Proc& proc, Roster& roster, const OwnCgroup& cgroup) : proc_(proc), roster_(roster), cgroup_(cgroup) {}

  void note(const Findings& findings);
  // Once in each tick. True if it has adopted any.
  bool adopt_ours();

 private:
  struct Signs {
    bool had_death = false;
    std::vector<int> gone;
    std::vector<int> strays;
  };

  bool is_kin(int pid) const;

  const Proc& proc_;
  Roster& roster_;
  const OwnCgroup& cgroup_;
  // Of this tick, and of the one before.
  Signs now_;
  Signs before_;
};

}  // namespace gauger::profile::census
