#pragma once

#include <span>
#include <vector>

#include "model/gang_wait.h"
#include "model/run.h"

// What runs did with their devices: all that findings are drawn from.
namespace gauger {

// A time in which a device was lost, silent or had failed.
struct Fault {
  // It ends at kEndOfTime if the device is not back.
  Interval time;
  // As its events told it.
  std::string incident;
};

struct BookedDevice {
  std::string node;
  std::string uuid;
  std::string vendor;
  std::string model;
  // Of a slice.
  std::string profile;
  // Oldest first. A slice has its parent's.
  std::vector<Fault> faults;
};

// The columns that findings need, in 64 bits each: a large job has a million of these.
struct Usage {
  std::int64_t used = 0;
  std::int64_t idle = 0;
  std::int64_t unmeasured = 0;
  std::int64_t burst = 0;
  std::int64_t no_process = 0;
  std::int64_t estimated = 0;

  std::int64_t measured() const { return used + idle; }
  std::int64_t held() const { return measured() + unmeasured; }
  std::int64_t busy() const { return used + burst; }
  bool is_above(double ratio) const { return static_cast<double>(busy()) > ratio * static_cast<double>(measured()); }
  Usage& operator+=(const Usage& other);
};

Usage usage_of(const Amounts& amounts);
Amounts amounts_of(const Usage& usage);

struct Stint;

// A part of a stint that is taken to be the same throughout: a bucket, or all of it.
struct Spell {
  const Stint* stint = nullptr;
  Interval time;
  Usage usage;

  Spell within(Interval window) const;
};

// One span of the books.
struct Stint {
  std::int64_t span_id = 0;
  const BookedDevice* device = nullptr;
  Interval time;
  // 0 for the use of a device that the run did not hold.
  Share share = 0;
  // By an agent.
  bool watched = true;
  Seconds bucket_seconds = 0;
  std::optional<std::int64_t> peak_memory_bytes;
  Usage usage;
  // Its buckets in order, if they were read.
  std::vector<std::pair<Interval, Usage>> buckets;

  // Its buckets would tell nothing that its sums do not.
  bool is_even() const { return usage.busy() == 0 && (usage.idle == 0 || usage.unmeasured == 0); }
  // Its sums hide when it was used.
  bool is_blurred() const { return buckets.empty() && !is_even(); }
};

struct Conduct {
  std::int64_t run_id = 0;
  Run run;
  // Those in and near the window, by their start.
  std::vector<Stint> stints;
  // The rest of its life, summed by device and share, what is earlier apart from what is later.
  std::vector<Stint> elsewhere;
  // Some bucket of what is earlier was not idle, though its sums would pass for idle.
  bool had_busy_bucket_earlier = false;
  // How long it held devices that only an import knows of, such as those of a node without an agent.
  Seconds imported = 0;
  // Of its whole life, and `joined`.
  Shortfalls shortfalls;
};

// In order, and with those that touch joined.
std::vector<Interval> joined(std::vector<Interval> times);
// Both are `joined`.
std::vector<Interval> without(std::span<const Interval> times, std::span<const Interval> gaps);
// Moves out of `spells` what falls in `times`, which are `joined`.
std::vector<Spell> take(std::vector<Spell>& spells, std::span<const Interval> times);

Usage sum_of(std::span<const Spell> spells);
// When any of them is held.
std::vector<Interval> times_of(std::span<const Spell> spells);
Seconds length_of(std::span<const Interval> times);

}  // namespace gauger
