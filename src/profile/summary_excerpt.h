#pragma once

#include <span>
#include <unordered_map>

#include "profile/summary_track.h"

namespace gauger::profile {

// Throws UsageError unless a node has sampled the level.
void require_level(const Profile& profile, Level level);

// The rows inside `window`, with the last one at or before its start and the first one at or after its end.
std::span<const Row> rows_around(const Recording& recording, Window window);

// One node's columns within some windows, which are in order and apart. A column that is absent is unknown.
class Excerpt {
 public:
  // Both outlive it.
  Excerpt(const Recording& recording, const std::vector<Window>& windows);

  const Recording& recording() const { return *recording_; }
  const Description& description() const { return recording_->description(); }
  bool has(const std::string& name) const { return columns_.contains(name); }
  // The name under which a user's column has its values for `level`.
  std::string own_name(Level level, const std::string& name) const;

  // A gauge, or a counter's rate in steps that are long enough to be steady.
  Track track(const std::string& name) const;
  Figure mean(const std::string& name) const { return mean_of(track(name)); }
  // What a counter rose by.
  Figure total(const std::string& name) const;
  // For each window the mean of a gauge or the rate of a counter.
  std::vector<double> by_window(const std::string& name) const;

  // What the level may hold. A limit for each process counts once for each of the most that it had at one time.
  Figure memory_limit(Level level) const;

  // The time that is no gap.
  double covered_seconds() const { return covered_seconds_; }

 private:
  Stretch stretch_of(std::size_t index) const;
  Track gauge(std::size_t column) const;
  // From each row to the next.
  Track steps(std::size_t column) const;

  const Recording* recording_;
  const std::vector<Window>* windows_;
  double interval_;
  double covered_seconds_ = 0;
  std::span<const Row> rows_;
  std::unordered_map<std::string_view, std::size_t> columns_;
};

}  // namespace gauger::profile
