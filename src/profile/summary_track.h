#pragma once

#include <functional>

#include "profile/summary.h"

// A quantity over time, and sums of them.
namespace gauger::profile {

struct Stretch {
  double from = 0;
  double to = 0;
  // How much of it the figures stand for: less than all where a merged row had gaps.
  double seconds = 0;
  double mean = 0;
  // Unknown if it is too short to give them.
  double lowest = kUnknown;
  double highest = kUnknown;
};

// In order and apart. Where there is no stretch, the quantity is unknown.
using Track = std::vector<Stretch>;

inline Figure figure_of(double value) { return is_known(value) ? Figure{value} : std::nullopt; }

Figure mean_of(const Track& track);
Spread spread_of(const Track& track);
// Moment by moment. A track that is unknown throughout is left out, and the lowest is of moments when all the others
// are known.
Spread spread_of_sum(std::vector<Track> tracks);
Spread spread_of_mean(std::vector<Track> tracks);

double known_seconds(const Track& track);
// The time for which the means pass the test.
double seconds_when(const Track& track, const std::function<bool(double)>& test);
// The means of `preferred` where it is known, and of `other` elsewhere.
Track overlaid(const Track& preferred, const Track& other);
// `combine` of their means, with no extremes, where both and the result are known.
Track combined(const Track& one, const Track& other, const std::function<double(double, double)>& combine);

}  // namespace gauger::profile
