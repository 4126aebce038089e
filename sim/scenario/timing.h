#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "base/time.h"

namespace gauger::sim {

// One of the times that something happens.
struct Occurrence {
  // From 0.
  std::int64_t number = 0;
  Duration from{};
  // Nothing if it never ends.
  std::optional<Duration> until;

  bool over_at(Duration time) const { return until && time >= *until; }
};

// When something happens: from `from` to just before `until`, and again every `period`.
struct Window {
  Duration from{};
  std::optional<Duration> until;
  std::optional<Duration> period;

  Occurrence occurrence(std::int64_t number) const;
  // The last to have begun by `time`, over or not.
  std::optional<Occurrence> latest(Duration time) const;
  // The one that is going on.
  std::optional<Occurrence> at(Duration time) const;
  // For how long it has gone on by `time`, all occurrences together.
  Duration total_by(Duration time) const;
};

// A value that changes in steps.
struct Curve {
  // In order of time. The value is 0 before the first.
  std::vector<std::pair<Duration, double>> steps;
  // It starts again after this long.
  std::optional<Duration> cycle;

  double at(Duration time) const;
};

}  // namespace gauger::sim
