#include "profile/summary_excerpt.h"

#include <set>

#include "base/error.h"
#include "base/known_sum.h"
#include "base/text.h"
#include "profile/recording_merge.h"
#include "profile/summary_columns.h"

namespace gauger::profile {
namespace {

// Cuts stretches, which come in order, to the windows.
class Clipper {
 public:
  explicit Clipper(const std::vector<Window>& windows) : windows_(windows) {}

  void add(const Stretch& stretch) {
    while (!windows_.empty() && windows_.front().to <= stretch.from) windows_ = windows_.subspan(1);
    for (const Window& window : windows_) {
      if (window.from >= stretch.to) break;
      Stretch part = stretch;
      part.from = std::max(stretch.from, window.from);
      part.to = std::min(stretch.to, window.to);
      if (part.to <= part.from || !(stretch.seconds > 0)) continue;
      part.seconds *= (part.to - part.from) / (stretch.to - stretch.from);
      track_.push_back(part);
    }
  }
  Track take() { return std::move(track_); }

 private:
  std::span<const Window> windows_;
  Track track_;
};

// `rows`, and as many more of `all` on each side as it takes to reach a known value.
std::span<const Row> out_to_known(std::span<const Row> all, std::span<const Row> rows, std::size_t column) {
  if (rows.empty()) return rows;
  auto first = static_cast<std::size_t>(rows.data() - all.data());
  std::size_t last = first + rows.size() - 1;
  const auto is_read_at_its_time = [&](const Row& row) {
    return is_known(row.values[column]) && time_read(row, column) == row.monotonic;
  };
  while (first > 0 && !is_known(all[first].values[column])) --first;
  while (last + 1 < all.size() && !is_read_at_its_time(all[last])) ++last;
  return all.subspan(first, last + 1 - first);
}

// A counter's rate from each reading to the next. Only merged rows give extremes.
Track counter_steps(std::span<const Row> rows, std::size_t column, const std::vector<Window>& windows) {
  Clipper steps(windows);
  double from = 0;
  double value = kUnknown;
  for (const Row& row : rows) {
    if (!is_known(row.values[column])) continue;
    const double to = time_read(row, column);
    if (is_known(value)) {
      // What it rose by in no time goes to the next step.
      if (!(to > from)) continue;
      Stretch step{from, to, to - from, std::max(0.0, row.values[column] - value) / (to - from)};
      if (!row.merged.empty()) {
        step.lowest = row.merged[lowest_at(column)];
        step.highest = row.merged[highest_at(column)];
      }
      steps.add(step);
    }
    from = to;
    value = row.values[column];
  }
  return steps.take();
}

void join_to(Stretch& step, const Stretch& next) {
  step.to = next.to;
  step.seconds += next.seconds;
  step.mean += (next.mean - step.mean) * (next.seconds / step.seconds);
  step.lowest = std::fmin(step.lowest, next.lowest);
  step.highest = std::fmax(step.highest, next.highest);
}

// Joins neighbours until each is long enough for its mean to be an extreme.
Track steadied(const Track& steps, double shortest) {
  Track joined;
  const auto join_short_end = [&] {
    if (joined.size() < 2 || joined.back().seconds >= shortest) return;
    Stretch& before = joined[joined.size() - 2];
    if (before.to != joined.back().from) return;
    join_to(before, joined.back());
    joined.pop_back();
  };
  for (const Stretch& step : steps) {
    const bool touches = !joined.empty() && joined.back().to == step.from;
    if (touches && joined.back().seconds < shortest) {
      join_to(joined.back(), step);
      continue;
    }
    if (!touches) join_short_end();
    joined.push_back(step);
  }
  join_short_end();
  for (Stretch& step : joined) {
    if (step.seconds < shortest) continue;
    step.lowest = std::fmin(step.lowest, step.mean);
    step.highest = std::fmax(step.highest, step.mean);
  }
  return joined;
}

}  // namespace

void require_level(const Profile& profile, Level level) {
  std::set<std::string_view> sampled;
  for (const Recording& recording : profile) {
    if (recording.description().levels.contains(level)) return;
    for (const auto& [other, capacity] : recording.description().levels) sampled.insert(to_string(other));
  }
  throw UsageError("the level " + quote(to_string(level)) + " was not sampled" +
                   (sampled.empty() ? "" : ", only " + join(sampled, ", ")));
}

std::span<const Row> rows_around(const Recording& recording, Window window) {
  const std::vector<Row>& rows = recording.rows();
  auto first = std::ranges::upper_bound(rows, window.from, {}, &Row::monotonic);
  auto end = std::ranges::lower_bound(rows, window.to, {}, &Row::monotonic);
  if (first != rows.begin()) --first;
  if (end != rows.end()) ++end;
  return {first, std::max(first, end)};
}

Excerpt::Excerpt(const Recording& recording, const std::vector<Window>& windows)
    : recording_(&recording), windows_(&windows), interval_(in_seconds(recording.description().interval)) {
  if (!windows.empty()) rows_ = rows_around(recording, {windows.front().from, windows.back().to});
  for (std::size_t index = 0; index < description().columns.size(); ++index) {
    columns_.emplace(description().columns[index].name, index);
  }
  Clipper covered(windows);
  for (std::size_t index = 1; index < rows_.size(); ++index) covered.add(stretch_of(index));
  covered_seconds_ = known_seconds(covered.take());
}

std::string Excerpt::own_name(Level level, const std::string& name) const {
  return has(stand_in_column(level, name)) ? stand_in_column(level, name) : name;
}

// The time that a row stands for.
Stretch Excerpt::stretch_of(std::size_t index) const {
  const Row& before = rows_[index - 1];
  const Row& row = rows_[index];
  const double seconds = profile::covered_seconds(before, row, interval_);
  const bool follows_gap = row.merged.empty() && seconds < row.monotonic - before.monotonic;
  return {follows_gap ? row.monotonic - seconds : before.monotonic, row.monotonic, seconds};
}

Track Excerpt::gauge(std::size_t column) const {
  Clipper track(*windows_);
  for (std::size_t index = 1; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    if (!is_known(row.values[column])) continue;
    Stretch stretch = stretch_of(index);
    stretch.mean = stretch.lowest = stretch.highest = row.values[column];
    if (!row.merged.empty()) {
      stretch.seconds = row.merged[seconds_at(column)];
      stretch.lowest = row.merged[lowest_at(column)];
      stretch.highest = row.merged[highest_at(column)];
    }
    track.add(stretch);
  }
  return track.take();
}

Track Excerpt::steps(std::size_t column) const {
  if (description().columns[column].kind == Column::Kind::kGauge) return gauge(column);
  return counter_steps(out_to_known(recording_->rows(), rows_, column), column, *windows_);
}

Track Excerpt::track(const std::string& name) const {
  if (!has(name)) return {};
  const std::size_t column = columns_.at(name);
  if (description().columns[column].kind == Column::Kind::kGauge) return gauge(column);
  return steadied(steps(column), steady_seconds(interval_));
}

Figure Excerpt::total(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  Figure sum;
  for (const Stretch& step : steps(columns_.at(name))) add_known(sum, step.mean * step.seconds);
  // Going by way of rates must not turn 4096 bytes into 4095.999999.
  if (sum && std::abs(*sum - std::round(*sum)) <= 1e-12 * *sum) return std::round(*sum);
  return sum;
}

Figure Excerpt::memory_limit(Level level) const {
  const auto found = description().levels.find(level);
  if (found == description().levels.end()) return std::nullopt;
  const Figure shared = found->second.memory_bytes;
  const Figure of_each = found->second.address_space_bytes;
  if (!of_each) return shared;
  const double of_all = *of_each * std::max(1.0, spread_of(track(column_of(level, "count"))).highest.value_or(1));
  return std::min(of_all, shared.value_or(of_all));
}

std::vector<double> Excerpt::by_window(const std::string& name) const {
  std::vector<double> means(windows_->size(), kUnknown);
  if (!has(name)) return means;
  const Track track = steps(columns_.at(name));
  auto next = track.begin();
  for (std::size_t index = 0; index < means.size(); ++index) {
    Stretch sum;
    for (; next != track.end() && next->to <= (*windows_)[index].to; ++next) join_to(sum, *next);
    if (sum.seconds > 0) means[index] = sum.mean;
  }
  return means;
}

}  // namespace gauger::profile
