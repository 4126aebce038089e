#include "profile/recording_merge.h"

namespace gauger::profile {
namespace {

void widen(Row& sum, std::size_t column, double lowest, double highest) {
  // These pass over what is unknown.
  sum.merged[lowest_at(column)] = std::fmin(sum.merged[lowest_at(column)], lowest);
  sum.merged[highest_at(column)] = std::fmax(sum.merged[highest_at(column)], highest);
}

}  // namespace

double covered_seconds(const Row& before, const Row& row, double interval) {
  const double step = row.monotonic - before.monotonic;
  if (!row.merged.empty()) return std::fmax(0, std::fmin(row.merged.front(), step));
  return step > longest_step(interval) ? interval : step;
}

RowMerger::RowMerger(const Description& description)
    : columns_(description.columns), interval_(in_seconds(description.interval)), rate_starts_(columns_.size()) {}

void RowMerger::start_rates_at(const Row& row) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    rate_starts_[column] = {time_read(row, column), row.values[column]};
  }
}

void RowMerger::add_gauge(Row& sum, const Row& row, std::size_t column, double covered) const {
  const double value = row.values[column];
  const bool is_whole = row.merged.empty();
  const double seconds = is_whole ? covered : row.merged[seconds_at(column)];
  widen(sum, column, is_whole ? value : row.merged[lowest_at(column)],
        is_whole ? value : row.merged[highest_at(column)]);
  double& known = sum.merged[seconds_at(column)];
  double& mean = sum.values[column];
  // In this form the mean of a constant stays exactly that.
  mean = known > 0 ? mean + (value - mean) * seconds / (known + seconds) : value;
  known += seconds;
}

void RowMerger::add_counter(Row& sum, const Row& row, std::size_t column) {
  const Reading now{time_read(row, column), row.values[column]};
  sum.values[column] = now.value;
  sum.merged[seconds_at(column)] = sum.monotonic - now.time;
  Reading& start = rate_starts_[column];
  if (!row.merged.empty()) {
    widen(sum, column, row.merged[lowest_at(column)], row.merged[highest_at(column)]);
  } else if (is_known(start.value)) {
    if (now.time - start.time < steady_seconds(interval_)) return;
    const double rate = std::max(0.0, now.value - start.value) / (now.time - start.time);
    widen(sum, column, rate, rate);
  }
  start = now;
}

Row RowMerger::merge(const Row& before, std::span<const Row> run) {
  const Row& last = run.back();
  Row sum{last.time, last.monotonic, last.ticks, last.missed, last.marks};
  sum.values.assign(columns_.size(), kUnknown);
  sum.merged.assign(merged_size(columns_.size()), kUnknown);
  sum.merged.front() = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) sum.merged[seconds_at(column)] = 0;

  if (before.monotonic != merged_until_) start_rates_at(before);
  const Row* previous = &before;
  for (const Row& row : run) {
    const double covered = covered_seconds(*previous, row, interval_);
    sum.merged.front() += covered;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!is_known(row.values[column])) continue;
      if (columns_[column].kind == Column::Kind::kGauge) {
        add_gauge(sum, row, column, covered);
      } else {
        add_counter(sum, row, column);
      }
    }
    previous = &row;
  }
  // No rate reaches over a mark, or a quiet cell would get a peak from the busy one before it.
  merged_until_ = run.size() > 1 && last.marks != run[run.size() - 2].marks ? kUnknown : last.monotonic;
  return sum;
}

}  // namespace gauger::profile
