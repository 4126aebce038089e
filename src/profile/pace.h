#pragma once

#include <memory>

#include "profile/collector.h"
#include "profile/plan.h"

namespace gauger::profile {

// Absolute deadlines, an interval apart, on the clock of `monotonic_now`.
class Deadlines {
 public:
  Deadlines(double first, Duration interval) : first_(first), interval_(in_seconds(interval)) {}

  double next() const { return first_ + static_cast<double>(passed_) * interval_; }
  // Moves on to the first that is after `now`, and returns how many it has left behind.
  std::int64_t pass(double now);

 private:
  double first_;
  double interval_;
  std::int64_t passed_ = 0;
};

// At which ticks one of the plan's collectors is due.
class Pace {
 public:
  // `usual` is its interval if the plan gives none.
  Pace(const Plan& plan, std::string_view name, Duration usual = {});

  bool is_on() const { return is_on_; }
  bool is_slower_than_ticks() const { return interval_ > tick_; }
  // Asked once in each tick.
  bool take_turn(double now);

 private:
  bool is_on_;
  Duration interval_;
  Duration tick_;
  std::optional<Deadlines> deadlines_;
};

// For a thread whose readings are to be new at the ticks that begin at `origin`: each is a little before its tick.
Deadlines ahead_of_ticks(double origin, Duration interval);

std::chrono::steady_clock::time_point steady_time(double monotonic);

// How long a gauge stands for its source.
inline double lifetime_of_reading(Duration interval) { return 3 * in_seconds(interval); }

// Reads `collector` at the interval that the plan gives to `name`, and at every mark. In the rows between, its gauges
// hold and its counters are unknown.
std::unique_ptr<Collector> paced(std::unique_ptr<Collector> collector, const Plan& plan, std::string_view name);

}  // namespace gauger::profile
