#include "views/axis.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/time.h"

namespace gauger::views {
namespace {

// As many labels as fit on a phone.
constexpr int kMostSteps = 5;
constexpr double kRoundingSlack = 1e-9;
// Beyond these the arithmetic of an axis would overflow.
constexpr double kLargest = 1e300;
constexpr double kSmallest = 1e-300;

// 1, 2 or 5 times a power of ten.
double round_step(double length) {
  const double least = length / kMostSteps * (1 - kRoundingSlack);
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string short_number(double value) {
  constexpr std::array<std::string_view, 6> kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; std::abs(value) >= 1000 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return fmt::format("{:g}{}", value, kPrefixes.at(prefix));
}

Axis marked(double low, double high, double step, const auto& label_of) {
  Axis axis{low, high};
  const double first = std::ceil(low / step - kRoundingSlack);
  for (int count = 0; count <= kMostSteps + 2; ++count) {
    const double value = (first + count) * step;
    if (value <= high + step * kRoundingSlack) axis.marks.push_back({value, value == 0 ? "0" : label_of(value)});
  }
  return axis;
}

}  // namespace

double Axis::place_of(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }

Axis axis_between(double low, double high) { return marked(low, high, round_step(high - low), short_number); }

Axis axis_around(double lowest, double highest) {
  lowest = std::clamp(lowest, -kLargest, 0.0);
  highest = std::clamp(highest, 0.0, kLargest);
  if (highest - lowest < kSmallest) return marked(0, 1, 1, short_number);
  const double step = round_step(highest - lowest);
  return marked(std::floor(lowest / step) * step, std::ceil(highest / step - kRoundingSlack) * step, step,
                short_number);
}

Axis elapsed_axis(double seconds) {
  constexpr auto kClockSteps = std::to_array<double>(
      {15, 30, 60, 120, 300, 600, 900, 1800, kHour, 2 * kHour, 3 * kHour, 6 * kHour, 12 * kHour, kDay});
  seconds = std::max(seconds, kRoundingSlack);
  double step = round_step(seconds);
  if (step > 10) {
    const auto* usual = std::ranges::lower_bound(kClockSteps, seconds / kMostSteps);
    step = usual != kClockSteps.end() ? *usual : std::ceil(round_step(seconds / kDay)) * kDay;
  }
  return marked(0, seconds, step, [&](double value) {
    if (step < 0.1) return fmt::format("{:g}ms", value * 1000);
    return step < 1 ? fmt::format("{:g}s", value) : format_duration(std::chrono::seconds{std::llround(value)});
  });
}

}  // namespace gauger::views
