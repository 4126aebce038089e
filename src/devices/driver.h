#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "devices/xid_queue.h"
#include "model/sample.h"

namespace gauger::devices {

// How long to leave a driver or a device alone after it has refused us.
inline constexpr Duration kRetryPause = std::chrono::seconds{10};
// A call that has taken this long has hung.
inline constexpr Duration kOverdue = std::chrono::seconds{10};

// When a reading was asked for. Drivers get no clock, because a stuck call may outlive it.
struct Moment {
  Instant wall;
  Duration uptime;
  // The probe's last reading hung, so whatever it has kept from before is old.
  bool after_hang = false;
};

// Calls that have failed, counted from any thread.
using ErrorCount = std::atomic<std::uint64_t>;

// Reads one physical device and its slices, from one thread at a time.
class Probe {
 public:
  using Introduce = std::function<void(const DeviceInfo&)>;

  virtual ~Probe() = default;
  // What to list until the device says who it is. It does not call the driver.
  virtual DeviceInfo placeholder() const = 0;
  // The device and then its slices, without `read_at`; none if it has gone or is not ours to see. It may hang, so
  // it passes a device's identity to `introduce` as soon as it learns it.
  virtual std::vector<DeviceSample> read(const Moment& now, const Introduce& introduce) = 0;
  // Whether the driver keeps the device from this user. Called from any thread.
  virtual bool refused() const { return false; }
  // Whether errors keep the device from saying who it is. Called from any thread.
  virtual bool fails_to_identify() const { return false; }
};

struct Survey {
  CollectorStatus::State state = CollectorStatus::State::kAbsent;
  std::string detail;
  // A device has the same probe for as long as it exists.
  std::vector<std::shared_ptr<Probe>> probes;
};

// One vendor. To add another, implement this and Probe, and list it in vendors.cpp.
class Driver {
 public:
  virtual ~Driver() = default;
  // Starts the driver if need be and lists its devices, without touching any of them. Called from one thread: at
  // every tick while the state is kWorking, and otherwise after kRetryPause.
  virtual Survey survey() = 0;
  // These are called from any thread, and never wait.
  virtual bool simulated() const = 0;
  virtual std::uint64_t errors() const = 0;
  // Since the last call.
  virtual std::vector<HeardXid> take_xids() { return {}; }
};

// The identity of a device that has never given its own.
inline DeviceInfo unidentified(const std::string& vendor, int index) {
  return {.uuid = std::string(kUnidentified) + vendor + "-" + std::to_string(index), .index = index, .vendor = vendor};
}

// A slice starts with what it shares with its parent.
inline DeviceInfo slice_of(DeviceInfo parent, std::string uuid) {
  parent.parent_uuid = std::exchange(parent.uuid, std::move(uuid));
  return parent;
}

// Devices that stay listed although nothing could be read from them.
inline std::vector<DeviceSample> without_readings(const DeviceInfo& device, const std::vector<DeviceInfo>& slices,
                                                  Health health) {
  std::vector<DeviceSample> samples{{.info = device, .readings = {.health = health}}};
  for (const auto& slice : slices) samples.push_back({.info = slice, .readings = {.health = health}});
  return samples;
}

inline std::optional<double> ratio_of_percent(double percent) {
  return percent >= 0 && percent <= 100 ? std::optional(percent / 100) : std::nullopt;
}

}  // namespace gauger::devices
