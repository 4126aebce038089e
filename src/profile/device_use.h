#pragma once

#include <functional>
#include <span>

#include "model/sample.h"
#include "profile/samples.h"

// Turns a driver's readings into figures of a physical device, and of a level's part in it.
namespace gauger::profile {

// One physical device at one moment.
struct DeviceReading {
  // The device itself, or one of its slices.
  struct Piece {
    double fraction = 1;
    double utilization_ratio = kUnknown;
    double memory_busy_ratio = kUnknown;
    std::optional<std::vector<ProcessReading>> processes;
  };

  double monotonic = 0;
  double utilization_ratio = kUnknown;
  double memory_busy_ratio = kUnknown;
  double memory_bytes = kUnknown;
  double power_watts = kUnknown;
  // The driver's own counter.
  double energy_joules = kUnknown;
  double throttled = kUnknown;
  double temperature_celsius = kUnknown;
  std::vector<Piece> pieces;
};

// `family` is a physical device and then its slices.
DeviceReading reading_of(std::span<const DeviceSample> family, double monotonic);

// What some processes do on a device. The ratios are of the whole of it.
struct DeviceUse {
  double count = kUnknown;
  double utilization_ratio = kUnknown;
  double memory_busy_ratio = kUnknown;
  double memory_bytes = kUnknown;
  // Their part of its energy.
  double part = kUnknown;
  bool estimated = false;
};

DeviceUse use_by_all(const DeviceReading& reading);
DeviceUse use_by(const DeviceReading& reading, const std::function<bool(int pid)>& is_member);

// A device's energy from 0, by its counter or else by its power.
class EnergyMeter {
 public:
  // Power is never carried over a gap of more than `longest_gap` seconds.
  explicit EnergyMeter(double longest_gap) : longest_gap_(longest_gap) {}

  void add(const DeviceReading& reading);
  // The newest reading is carried on to `monotonic` at its power. It never falls: what was too much is made up for by
  // what follows. Unknown if that reading is too old, or has neither a counter nor a power.
  double joules_at(double monotonic);

 private:
  double longest_gap_;
  // Of the newest reading that had either.
  double read_at_ = kUnknown;
  double counter_ = kUnknown;
  double watts_ = kUnknown;
  double metered_ = 0;
  double origin_ = kUnknown;
  double highest_ = 0;
};

}  // namespace gauger::profile
