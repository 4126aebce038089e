#pragma once

#include <unordered_map>

#include "imports/prometheus_moment.h"

namespace gauger::imports::prometheus {

// Each is a sum over devices.
struct Hours {
  // A sample stands for it.
  DeviceTime covered = 0;
  // None does, though the device is listed before and after.
  DeviceTime in_gaps = 0;
  DeviceTime held = 0;
  DeviceTime held_without_reading = 0;
  DeviceTime held_at_guessed_share = 0;
  // Between two times in which a run held the same device. It is not billed.
  DeviceTime held_in_gaps = 0;
};

// Turns levels into spans and their buckets.
class Books {
 public:
  // Notes its device and its run, and what it adds to their names. Returns the device's index and the series' track.
  std::pair<int, Track> admit(Subject subject);

  // `levels` come after those of earlier calls for this device. Throws once there are too many buckets.
  void book(int device, std::vector<Level>& levels);

  const Hours& hours() const { return hours_; }
  // Only the devices that have spans. Those without a model get `model`.
  ScrapedHistory finish(const std::string& model) &&;

 private:
  struct Carry {
    bool is_node_guessed = true;
    std::optional<double> memory_size;
    Seconds listed_until = 0;
    // The latest span of each run and slice.
    std::map<std::pair<int, int>, std::size_t> latest;
  };

  void book_moment(int device, const Moment& moment, Interval time);
  void extend(int device, const Tenancy& tenancy, std::optional<double> watts, Interval time);

  ScrapedHistory history_;
  // One for each device.
  std::vector<Carry> carries_;
  std::unordered_map<std::string, int> device_indexes_;
  std::unordered_map<std::string, int> run_indexes_;
  std::int64_t buckets_ = 0;
  Hours hours_;
};

}  // namespace gauger::imports::prometheus
