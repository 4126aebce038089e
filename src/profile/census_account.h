#pragma once

#include "host/usage_text.h"
#include "profile/level.h"

// When a process waits for a child, the kernel adds the child's whole CPU time and I/O to the parent's counters. What
// was booked while the child lived is taken off again here, and the rest is what no tick saw.
namespace gauger::profile::census {

// Where a process counts: a bit for each level but `system`, and one for the watched process's cgroup.
using Sets = unsigned;
constexpr Sets set_of(Level level) { return 1U << static_cast<unsigned>(level); }
inline constexpr Sets kTree = set_of(Level::kProcess);
inline constexpr Sets kUser = set_of(Level::kUser);
inline constexpr Sets kJob = set_of(Level::kSlurm);
inline constexpr Sets kAnyLevel = kTree | kUser | kJob;
inline constexpr Sets kCgroup = kJob << 1;

// How much of the counters of processes that are gone has been accounted for.
struct Estate {
  int processes = 0;
  Sets sets = 0;
  host::CpuTime cpu{};
  host::Io io;
  // A parent ended at about the same time, so an ancestor may have waited for them in its place.
  bool may_be_orphans = false;

  Estate& operator+=(const Estate& other);
};

// A process's counters as they were read.
struct Counters {
  host::CpuTime cpu{};
  host::CpuTime reaped_cpu{};
  std::uint64_t reaped_faults = 0;
  std::optional<host::Io> io;
  // Only read for a process whose children count where it does not.
  std::optional<host::Io> reaped_io;

  bool has_reaped_since(const Counters& before) const {
    return reaped_faults != before.reaped_faults || reaped_cpu != before.reaped_cpu;
  }
};

// What is to be booked.
struct Gain {
  host::CpuTime cpu{};
  host::CpuTime unseen_cpu{};
  // Its own and its unseen children's, and then theirs alone.
  host::Io io;
  std::optional<host::Io> unseen_io;
  bool has_reaped = false;
  // Of its children that are gone: what its counters have taken in, and what they have not.
  Estate claimed;
  Estate unclaimed;
};

class Account {
 public:
  // It counts from `start`. If that has no `io`, I/O counts from the first reading that has.
  explicit Account(const Counters& start) : booked_(start) {}

  const Counters& booked() const { return booked_; }
  bool has_estate() const { return estate_.processes > 0; }

  void inherit(const Estate& estate) { estate_ += estate; }
  // `now` was read after every child that it has inherited from was gone, and before any other was.
  Gain settle(const Counters& now);
  // What it leaves when it is gone itself.
  Estate bequest(Sets sets) const;

 private:
  Counters booked_;
  Estate estate_;
  // Booked for children, but hidden so far by the rounding of `reaped_cpu`.
  host::CpuTime rounded_off_{};
  // Booked for children, and in an `io` that could not be read since.
  host::Io unread_io_;
};

}  // namespace gauger::profile::census
