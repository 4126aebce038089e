#pragma once

#include <compare>

#include "imports/prometheus_dialects.h"
#include "model/scraped.h"

// From samples to the times that they stand for.
namespace gauger::imports::prometheus {

// What one target says of one quantity of a device, a slice or a holder.
struct Track {
  const Metric* metric = nullptr;
  std::string scrape_job;
  std::string target;
  int slice = kNoIndex;
  int run = kNoIndex;
  std::string part;
  Quantity quantity = Quantity::kBusy;

  auto operator<=>(const Track&) const = default;
};

// A time through which a track has one value: NaN if it is there without a reading, and for energy, watts.
struct Level {
  const Track* track = nullptr;
  Interval time;
  double value = 0;
};

// The samples that have been read and are still needed. A sample stands for the time until the next one, if that is
// within the cap. Else it stands for one interval of its series, so N samples 30 s apart are N x 30 s.
class Tracks {
 public:
  explicit Tracks(Seconds cap) : cap_(cap) {}

  // How much must have been added before and after a time for its levels to be known.
  Seconds lead() const { return 3 * cap_; }
  Seconds lag() const { return cap_ + 2; }

  // `points` come after those of earlier answers.
  void add(int device, Track track, const std::vector<Point>& points);

  // Hands over each device's levels within `time`, and forgets what later times do not need.
  void drain(Interval time, const std::function<void(int device, std::vector<Level>&)>& take);

  // The longest that a scrape job has usually waited between samples; 0 if no series has had two.
  Seconds longest_interval() const { return longest_interval_; }

 private:
  using OfDevice = std::map<Track, std::vector<Point>>;

  void find_usual_intervals();
  Seconds interval_at(const Track& track, const std::vector<Point>& points, std::size_t i) const;
  std::vector<Level> levels_of(const OfDevice& tracks, Interval time) const;
  void forget_before(OfDevice& tracks, Seconds time) const;

  Seconds cap_;
  std::map<int, OfDevice> devices_;
  // By scrape job, for a series too short to show its own.
  std::map<std::string, Seconds> usual_intervals_;
  Seconds longest_interval_ = 0;
};

}  // namespace gauger::imports::prometheus
