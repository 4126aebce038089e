#pragma once

#include <span>

#include "profile/samples.h"

// A merged row stands for all the time since the row before it. Its `values` have each gauge's mean, and each
// counter's last known value.
namespace gauger::profile {

// Where a column's other figures are in `Row::merged`. The extremes of a counter are of its rate.
constexpr std::size_t lowest_at(std::size_t column) { return 1 + 3 * column; }
constexpr std::size_t highest_at(std::size_t column) { return 2 + 3 * column; }
// For how long a gauge was known, or how long before the row's own time a counter was read.
constexpr std::size_t seconds_at(std::size_t column) { return 3 + 3 * column; }

// Rows that are further apart than this have a gap between them.
inline double longest_step(double interval) { return 3 * interval; }

// A shorter one, which any busy machine has at 100 Hz, is not worth a break in a plot or a row of its own.
inline double longest_unseen_step(double interval) { return std::max(1.0, longest_step(interval)); }

// The kernel moves some counters in steps of 10 ms, so a rate over less time than this is too rough for an extreme.
inline double steady_seconds(double interval) { return std::max(0.25, interval / 2); }

// The part of the time since `before` that is no gap. After a gap, a row stands for one interval.
double covered_seconds(const Row& before, const Row& row, double interval);

// When a counter's value in `row` was read.
inline double time_read(const Row& row, std::size_t column) {
  return row.merged.empty() ? row.monotonic : row.monotonic - row.merged[seconds_at(column)];
}

// Merges one run of rows after another, in order.
class RowMerger {
 public:
  explicit RowMerger(const Description& description);

  // `before` is the row before `run`.
  Row merge(const Row& before, std::span<const Row> run);

 private:
  struct Reading {
    double time = 0;
    double value = kUnknown;
  };

  void start_rates_at(const Row& row);
  void add_gauge(Row& sum, const Row& row, std::size_t column, double covered) const;
  void add_counter(Row& sum, const Row& row, std::size_t column);

  const std::vector<Column>& columns_;
  double interval_;
  // Where each counter's next rate starts, which may be in the run before.
  std::vector<Reading> rate_starts_;
  double merged_until_ = kUnknown;
};

}  // namespace gauger::profile
