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
  explicit Rig(const std::string& scenario, const std::filesystem::path& kernel_log = {});

  // Moves to `time` after the scenario's start, and waits for every device that is not already stuck.
  const Sample& tick(Duration time);
  // Where a call will hang: moves to `time`, and samples impatiently until `done`.
  void tick_until(Duration time, const std::function<bool()>& done);
  // For what is read off the tick: moves to `time`, and ticks until `done`.
  void await(Duration time, const std::function<bool()>& done);
  // Ticks at 0 s, and then at 1 s until no device is warming up.
  void warm_up();
  void replace_scenario(const std::string& scenario) const;

  // Of every sample so far.
  const std::vector<XidReport>& xids() const { return xids_; }

  // These look at the last sample.
  const std::vector<CollectorStatus>& collectors() const { return sample_.collectors; }
  std::size_t size() const { return sample_.devices.size(); }
  const DeviceSample& operator[](std::size_t place) const { return sample_.devices.at(place); }
  std::vector<std::string> uuids() const;
  const CollectorStatus& nvml() const { return sample_.collectors.at(0); }
  const CollectorStatus& dcmi() const { return sample_.collectors.at(1); }

 private:
  const Sample& take_sample(Duration patience);
  void sample_until(Duration time, Duration patience, const std::function<bool()>& done);

  test::Scratch scratch_;
  ManualClock clock_;
  sim::Simulation simulation_;
  Monitor monitor_;
  Sample sample_;
  std::vector<XidReport> xids_;
};

template <class Value>
using ByPid = std::map<int, std::optional<Value>>;

// Both throw if the driver would not list the processes.
ByPid<std::uint64_t> memory_by_pid(const DeviceSample& device);
ByPid<double> utilization_by_pid(const DeviceSample& device);

}  // namespace gauger::devices
