#pragma once

#include "profile/census_files.h"
#include "profile/samples.h"

namespace gauger::profile::census {

// How many CPUs a process would have used if it never had to wait for one. It tells a loop on a crowded node from a
// process that sleeps.
class Demand {
 public:
  // `pid` is the busiest process, or 0. It reads a file only a few times a second.
  void follow(const Proc& proc, int pid, double now);
  // Unknown until one process has been the busiest at two readings, and for one that blocks again and again.
  double cpus() const { return cpus_; }

 private:
  struct Reading {
    int pid = 0;
    double time = -std::numeric_limits<double>::infinity();
    double all_threads_ran = 0;
    double main_thread_ran = 0;
    double main_thread_waited = 0;
    double main_thread_turns = 0;
  };

  static Reading read(const Proc& proc, int pid, double now);

  Reading last_;
  double cpus_ = kUnknown;
};

}  // namespace gauger::profile::census
