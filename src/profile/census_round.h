#pragma once

#include "profile/census_reading.h"

namespace gauger::profile::census {

// What the books came across.
struct Findings {
  // In the tree: a process ended, and one did so without leaving its last figures.
  bool had_death = false;
  bool missed_an_end = false;
  // One in the tree that runs and ignores SIGCHLD.
  const Process* discards_children = nullptr;
  std::vector<const Process*> refuse_io;
  // The numbers of those that are gone, and of the tree's among them.
  std::vector<int> gone;
  std::vector<int> gone_from_tree;
};

// Reads the processes that have changed until parents and children agree on who is gone, and then books their gains.
class Round {
 public:
  Round(const Proc& proc, Roster& roster, Totals& totals, int watched);

  void queue(Process& process);
  // Its `stat` is read too.
  void queue_family(Process& process);
  // Its clock no longer answers.
  void bury(Process& process);

  // `most_cpu` is what a process can have used since the tick before.
  Findings finish(const Need& need, CpuTime most_cpu);

 private:
  void read_queued(const Need& need);
  void probe_below(Process& reaper);
  void book(Process& process, CpuTime most_cpu);
  void book_for_others(const Process& guardian, const Gain& gain, CpuTime most_cpu);
  void note_io(const Process& process);

  const Proc& proc_;
  Roster& roster_;
  Totals& totals_;
  Reader reader_;
  std::vector<Process*> queued_;
  std::vector<Process*> read_;
  std::vector<Process*> reapers_;
  std::int64_t probes_ = 0;
  Findings findings_;
};

}  // namespace gauger::profile::census
