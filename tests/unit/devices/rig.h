#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "base/manual_clock.h"
#include "sim/host/simulation.h"
#include "support/scratch.h"

namespace gauger::devices {

using namespace std::chrono_literals;
using State = CollectorStatus::State;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr std::uint64_t kMiB = 1 << 20;
inline constexpr std::uint64_t kGiB = 1 << 30;

// A Monitor that has loaded the stand-in drivers as it would real ones, on a clock that moves only at a tick.
class Rig {
 public:
  explicit Rig(const std::string& scenario);

  // Moves to `time` after the scenario's start, and waits for every device that is not already stuck.
  const Sample& tick(Duration time);
  // Where a call will hang: moves to `time`, and samples impatiently until `done`.
  void tick_until(Duration time, const std::function<bool()>& done);
  void replace_scenario(const std::string& scenario) const;

  // These look at the last sample.
  std::size_t size() const { return sample_.devices.size(); }
  const DeviceSample& operator[](std::size_t place) const { return sample_.devices.at(place); }
  std::vector<std::string> uuids() const;
  const CollectorStatus& nvml() const { return sample_.collectors.at(0); }
  const CollectorStatus& dcmi() const { return sample_.collectors.at(1); }

 private:
  test::Scratch scratch_;
  ManualClock clock_;
  sim::Simulation simulation_;
  Monitor monitor_;
  Sample sample_;
};

template <class Value>
using ByPid = std::map<int, std::optional<Value>>;

// Both throw if the driver would not list the processes.
ByPid<std::uint64_t> memory_by_pid(const DeviceSample& device);
ByPid<double> utilization_by_pid(const DeviceSample& device);

}  // namespace gauger::devices
