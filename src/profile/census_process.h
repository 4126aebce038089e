#pragma once

#include <limits>
#include <unordered_set>

#include "profile/census_account.h"
#include "profile/census_files.h"

namespace gauger::profile::census {

inline constexpr double kNever = -std::numeric_limits<double>::infinity();

// What decides where a process counts.
struct Standing {
  // Where its own use counts, and where that of its children does.
  Sets own = 0;
  Sets children = 0;
  // It is the monitor's, and its children are.
  bool is_helper = false;
  bool has_helpers = false;
  std::optional<int> rank;

  bool is_member() const { return (own & kAnyLevel) != 0; }
};

// A member, or a process whose counters bear on the members': a parent, a child, or another in their cgroup.
struct Process {
  Process(Proc& proc, int number, Family first, const Counters& start)
      : pid(number), clock(start.cpu), family(std::move(first)), reading(start), account(start), files(proc, number) {}

  bool is_stale() const { return family_is_stale || memory_is_stale || io_is_stale; }

  // A sleeper's turn touches only these, which share a line of the cache.
  int pid;
  bool is_polled = false;
  // It has run since its `stat`, its `statm` or its `io` was read.
  bool family_is_stale = false;
  bool memory_is_stale = false;
  bool io_is_stale = false;
  bool is_gone = false;
  CpuTime clock;
  std::int64_t looked_in_tick = -1;
  double ran_at = kNever;

  // Within a tick.
  bool is_queued = false;
  bool is_read = false;
  bool needs_family = false;
  bool needs_memory = false;
  // A child is half reaped, so its counters may or may not have the child's.
  bool is_unsettled = false;
  std::int64_t probed_in_round = 0;

  // Its parent has ended, and `parent` is a guess.
  bool is_orphaned = false;
  // A child of its counts where it does not, so their I/O must be told apart.
  bool is_guardian = false;
  bool io_is_refused = false;
  // On the ticks' clock.
  double born_at = kNever;

  double reaped_at = kNever;
  double memory_read_at = kNever;
  double family_read_at = kNever;
  double identified_at = kNever;

  Standing standing;
  std::int64_t resident_pages = 0;
  // Its clock when those were read.
  CpuTime clock_at_memory{};
  Process* parent = nullptr;
  std::unordered_set<Process*> children;
  Family family;
  Counters reading;
  Account account;
  ProcessFiles files;
};

}  // namespace gauger::profile::census
