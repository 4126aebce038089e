#include "profile/summary_track.h"

#include "base/known_sum.h"

namespace gauger::profile {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Calls `visit(from, to, of_one, of_other)` for each time in which neither changes. One of the two may be null.
template <class Visit>
void sweep(const Track& one, const Track& other, Visit visit) {
  auto left = one.begin();
  auto right = other.begin();
  double now = -kNever;
  while (left != one.end() || right != other.end()) {
    const double left_from = left == one.end() ? kNever : left->from;
    const double right_from = right == other.end() ? kNever : right->from;
    now = std::max(now, std::min(left_from, right_from));
    const Stretch* of_one = left_from <= now ? &*left : nullptr;
    const Stretch* of_other = right_from <= now ? &*right : nullptr;
    const double next = std::min(of_one ? of_one->to : left_from, of_other ? of_other->to : right_from);
    if (next > now) visit(now, next, of_one, of_other);
    now = std::max(now, next);
    if (of_one && of_one->to <= now) ++left;
    if (of_other && of_other->to <= now) ++right;
  }
}

// It has only the extremes.
Track sum_of(const Track& one, const Track& other) {
  Track sum;
  sweep(one, other, [&](double from, double to, const Stretch* left, const Stretch* right) {
    sum.push_back({.from = from,
                   .to = to,
                   .lowest = left && right ? left->lowest + right->lowest : kUnknown,
                   .highest = (left ? left->highest : 0) + (right ? right->highest : 0)});
  });
  return sum;
}

Spread spread_around(Figure mean, const Track& track) {
  if (!mean) return {};
  double lowest = *mean;
  double highest = *mean;
  for (const Stretch& stretch : track) {
    lowest = std::fmin(lowest, stretch.lowest);
    highest = std::fmax(highest, stretch.highest);
  }
  return {mean, lowest, highest};
}

double known_share(const Stretch& stretch) { return stretch.seconds / (stretch.to - stretch.from); }

}  // namespace

Figure mean_of(const Track& track) {
  double seconds = 0;
  double mean = 0;
  for (const Stretch& stretch : track) {
    seconds += stretch.seconds;
    // In this form the mean of a constant is exactly that, which a threshold may be too.
    if (seconds > 0) mean += (stretch.mean - mean) * (stretch.seconds / seconds);
  }
  return seconds > 0 ? Figure{mean} : std::nullopt;
}

Spread spread_of(const Track& track) { return spread_around(mean_of(track), track); }

Spread spread_of_sum(std::vector<Track> tracks) {
  std::erase_if(tracks, [](const Track& track) { return track.empty(); });
  if (tracks.empty()) return {};
  Figure mean;
  for (const Track& track : tracks) add_known(mean, mean_of(track));
  // In pairs, as adding one after another would be quadratic in the nodes.
  for (std::size_t step = 1; step < tracks.size(); step *= 2) {
    for (std::size_t index = 0; index + step < tracks.size(); index += 2 * step) {
      const Track added = std::move(tracks[index + step]);
      tracks[index] = sum_of(tracks[index], added);
    }
  }
  return spread_around(mean, tracks.front());
}

Spread spread_of_mean(std::vector<Track> tracks) {
  const auto count = std::ranges::count_if(tracks, [](const Track& track) { return !track.empty(); });
  Spread spread = spread_of_sum(std::move(tracks));
  for (Figure* figure : {&spread.mean, &spread.lowest, &spread.highest}) {
    if (*figure) **figure /= static_cast<double>(count);
  }
  return spread;
}

double seconds_when(const Track& track, const std::function<bool(double)>& test) {
  double seconds = 0;
  for (const Stretch& stretch : track) seconds += test(stretch.mean) ? stretch.seconds : 0;
  return seconds;
}

double known_seconds(const Track& track) {
  return seconds_when(track, [](double) { return true; });
}

Track overlaid(const Track& preferred, const Track& other) {
  Track result;
  sweep(preferred, other, [&](double from, double to, const Stretch* left, const Stretch* right) {
    const Stretch& taken = left ? *left : *right;
    result.push_back({from, to, (to - from) * known_share(taken), taken.mean});
  });
  return result;
}

Track combined(const Track& one, const Track& other, const std::function<double(double, double)>& combine) {
  Track result;
  sweep(one, other, [&](double from, double to, const Stretch* left, const Stretch* right) {
    if (!left || !right) return;
    const double mean = combine(left->mean, right->mean);
    if (is_known(mean))
      result.push_back({from, to, (to - from) * std::min(known_share(*left), known_share(*right)), mean});
  });
  return result;
}

}  // namespace gauger::profile
