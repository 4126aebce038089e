#pragma once

#include <map>
#include <set>

#include "profile/census_process.h"

namespace gauger::profile::census {

// One set's figures. They are kept up as processes change, so a tick costs nothing for those that do not.
struct Total {
  struct Rank {
    int processes = 0;
    CpuTime in_tick{};
    // One of its processes started another rank, as a batch script does, which Slurm gives rank 0.
    bool is_launcher = false;
  };

  int processes = 0;
  std::int64_t resident_pages = 0;
  CpuTime cpu{};
  CpuTime busiest{};
  CpuTime busiest_rank{};
  CpuTime idlest_rank{};
  Io io;
  bool some_io_is_read = false;
  bool some_io_is_refused = false;
  // One that has ended stays, as an idle one, while others of its launch work on.
  std::map<int, Rank> ranks;
  // Of processes with a rank, in this tick: those that have left and not entered again, and whether any is new.
  std::set<int> ranked_leavers;
  bool has_ranked_newcomer = false;
  CpuTime busiest_in_tick{};
  // Of the latest tick in which any ran.
  int busiest_pid = 0;
};

class Totals {
 public:
  const Total& of(Sets one) const;

  template <class Change>
  void change(Sets sets, Change change) {
    for (std::size_t each = 0; each < totals_.size(); ++each) {
      if ((sets >> each & 1) != 0) change(totals_[each]);
    }
  }

  // A process leaves before its standing or its state changes, and enters again after.
  void enter(const Process& process) { count(process, 1); }
  void leave(const Process& process) { count(process, -1); }
  void set_resident_pages(Process& process, std::int64_t pages);

  void add_cpu(Sets sets, CpuTime cpu, std::optional<int> rank, bool is_of_one_process);
  // Before `add_cpu` of the same time.
  void rate_as_busiest(const Process& process, CpuTime cpu);
  void add_io(Sets sets, const Io& io);
  void end_tick();
  // Sets the levels' counters to 0.
  void restart();

 private:
  void count(const Process& process, int sign);

  std::array<Total, 4> totals_;
};

}  // namespace gauger::profile::census
