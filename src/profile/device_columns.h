#pragma once

#include "profile/device_use.h"

namespace gauger::profile {

// The columns of one physical device, from readings that come at a rate of their own.
class DeviceColumns {
 public:
  // Empty where the driver's PIDs are not ours. Each level is then given the whole device, as an estimate.
  using Membership = std::function<bool(int pid, Level level)>;

  DeviceColumns(const std::vector<Level>& levels, Duration interval, Membership is_member);

  // `name` is `gpuN`.
  void describe(const std::string& name, std::vector<Column>& columns) const;
  void add(const DeviceReading& reading);
  // Fills the first of `values`, and returns the rest. Ratios and power are means of the readings since the row before.
  std::span<double> write(double monotonic, std::span<double> values);

  // Of the newest reading; unknown before the first.
  double read_at() const { return newest_ ? newest_->monotonic : kUnknown; }

 private:
  // Of the known values since the last `take`, or else the newest value.
  class Mean {
   public:
    void add(double value);
    double take();

   private:
    double sum_ = 0;
    int count_ = 0;
    double newest_ = kUnknown;
  };

  struct LevelUse {
    Level level;
    DeviceUse newest;
    Mean utilization;
    Mean memory_busy;
    Mean part;
    double joules = 0;
    // Its processes in the newest reading. One that has ended is still its own while the driver lists it.
    std::vector<int> members;
  };

  DeviceUse use_of(LevelUse& level, const DeviceReading& reading) const;

  double lifetime_;
  Membership is_member_;
  std::vector<LevelUse> levels_;
  std::optional<DeviceReading> newest_;
  Mean utilization_;
  Mean power_;
  EnergyMeter meter_;
  // What has been shared out among the levels.
  double shared_joules_ = 0;
};

}  // namespace gauger::profile
