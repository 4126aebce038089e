#include "imports/prometheus_tracks.h"

#include <cmath>

namespace gauger::imports::prometheus {
namespace {

// No board draws this much, so such a rise is no reading.
constexpr double kImpossibleWatts = 100'000;

Seconds nearest_second(std::int64_t milliseconds) { return (milliseconds + 500) / 1000; }
Seconds second_of(const Point& point) { return nearest_second(point.milliseconds); }

Seconds spacing_before(const std::vector<Point>& points, std::size_t i) {
  return std::max<Seconds>(1, nearest_second(points[i].milliseconds - points[i - 1].milliseconds));
}

// NaN across a reset of the counter.
double watts_between(const Point& one, const Point& next) {
  const Seconds length = second_of(next) - second_of(one);
  const double watts = length > 0 ? (next.value - one.value) / static_cast<double>(length) : NAN;
  return watts >= 0 && watts < kImpossibleWatts ? watts : NAN;
}

void append_level(std::vector<Level>& levels, const Level& level) {
  if (level.time.empty()) return;
  Level* last = levels.empty() ? nullptr : &levels.back();
  if (last != nullptr && last->track == level.track && last->time.to == level.time.from && last->value == level.value) {
    last->time.to = level.time.to;
  } else {
    levels.push_back(level);
  }
}

}  // namespace

void Tracks::add(int device, Track track, const std::vector<Point>& points) {
  std::vector<Point>& kept = devices_[device][std::move(track)];
  kept.insert(kept.end(), points.begin(), points.end());
  // Series that differ only in labels which mean nothing here are one track.
  if (!std::ranges::is_sorted(kept, {}, &Point::milliseconds)) std::ranges::stable_sort(kept, {}, &Point::milliseconds);
  const auto repeats = std::ranges::unique(kept, {}, &Point::milliseconds);
  kept.erase(repeats.begin(), repeats.end());
}

void Tracks::drain(Interval time, const std::function<void(int, std::vector<Level>&)>& take) {
  find_usual_intervals();
  for (auto& [device, tracks] : devices_) {
    std::vector<Level> levels = levels_of(tracks, time);
    take(device, levels);
    forget_before(tracks, time.to);
  }
  std::erase_if(devices_, [](const auto& device) { return device.second.empty(); });
}

void Tracks::find_usual_intervals() {
  std::map<std::string_view, std::vector<Seconds>> spacings;
  for (const auto& [device, tracks] : devices_) {
    for (const auto& [track, points] : tracks) {
      auto& of_job = spacings[track.scrape_job];
      for (std::size_t i = 1; i < points.size(); ++i) of_job.push_back(spacing_before(points, i));
    }
  }
  for (auto& [job, all] : spacings) {
    if (all.empty()) continue;
    const auto median = all.begin() + static_cast<std::ptrdiff_t>((all.size() - 1) / 2);
    std::ranges::nth_element(all, median);
    usual_intervals_[std::string(job)] = *median;
    longest_interval_ = std::max(longest_interval_, *median);
  }
}

// The shorter of the last two spacings, as one of them may be a missed scrape.
Seconds Tracks::interval_at(const Track& track, const std::vector<Point>& points, std::size_t i) const {
  if (i >= 2) {
    const auto [shorter, longer] = std::minmax({spacing_before(points, i), spacing_before(points, i - 1)});
    if (longer <= cap_) return shorter;
  }
  const auto usual = usual_intervals_.find(track.scrape_job);
  return usual == usual_intervals_.end() ? 0 : std::min(usual->second, cap_);
}

std::vector<Level> Tracks::levels_of(const OfDevice& tracks, Interval time) const {
  // When a series begins or comes back, the scrape worked, and those of its kind that it lacks have ended.
  const auto kind_of = [](const Track& track) {
    return std::tie(track.metric, track.scrape_job, track.target, track.slice);
  };
  std::map<decltype(kind_of(std::declval<const Track&>())), std::set<Seconds>> beginnings;
  for (const auto& [track, points] : tracks) {
    auto& of_kind = beginnings[kind_of(track)];
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i == 0 || 2 * spacing_before(points, i) > 3 * interval_at(track, points, i - 1)) {
        of_kind.insert(second_of(points[i]));
      }
    }
  }

  std::vector<Level> levels;
  for (const auto& [track, points] : tracks) {
    const auto& of_kind = beginnings.at(kind_of(track));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool goes_on = i + 1 < points.size() && spacing_before(points, i + 1) <= cap_;
      Level level{&track, {second_of(points[i]), 0}, points[i].value};
      level.time.to = goes_on ? second_of(points[i + 1]) : level.time.from + interval_at(track, points, i);
      if (const auto next = of_kind.upper_bound(level.time.from); next != of_kind.end()) {
        level.time.to = std::min(level.time.to, *next);
      }
      if (track.quantity == Quantity::kEnergy) level.value = goes_on ? watts_between(points[i], points[i + 1]) : NAN;
      level.time = level.time.within(time);
      append_level(levels, level);
    }
  }
  return levels;
}

void Tracks::forget_before(OfDevice& tracks, Seconds time) const {
  for (auto& [track, points] : tracks) {
    const auto needed = std::ranges::lower_bound(points, time - lag(), {}, second_of);
    // Three more tell its interval.
    const auto kept = needed == points.end() ? needed : needed - std::min<std::ptrdiff_t>(3, needed - points.begin());
    points.erase(points.begin(), kept);
  }
  std::erase_if(tracks, [](const auto& track) { return track.second.empty(); });
}

}  // namespace gauger::imports::prometheus
