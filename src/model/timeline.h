#pragma once

#include "model/report.h"

namespace gauger {

struct TimelinePoint {
  Interval time;
  Bill bill;
  Fleet fleet;
  // The part of `time` between the books' first second and their last. Nothing is known of the rest.
  Interval booked;
};

// The books over time. The points follow one another from the window's start to its end.
struct Timeline {
  // Nothing if none was asked for and the ledger is empty.
  std::optional<Interval> window;
  // The usual length of a point. The first, the last and those in which the clocks change differ.
  Seconds step = 0;
  std::string currency;
  bool simulated = false;
  // Not for one job or under a filter, whose hours are no whole fleet's.
  bool has_fleet = false;
  std::vector<TimelinePoint> points;
};

}  // namespace gauger
