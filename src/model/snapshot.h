#pragma once

#include <span>
#include <vector>

#include "model/run.h"
#include "model/sample.h"

namespace gauger {

// The `source` of a holding that no scheduler gave: the owner simply has a process on the device.
inline constexpr std::string_view kByProcess = "process";

struct Process {
  enum class Role { kTenant, kHelper, kUnattributed };

  int pid = 0;
  Role role = Role::kTenant;
  std::string name;
  std::string unix_user;
  std::uint64_t start_ticks = 0;
  std::optional<Instant> started;
  std::string run_key;
  Owner owner;
  std::optional<std::uint64_t> memory_bytes;
  // Its part of the device's utilisation.
  std::optional<double> utilization_ratio;
  // That part was judged from memory, as the driver gave no figures.
  bool estimated = false;
};

// A run that holds a share of a device, uses it, or both.
struct Tenant {
  Run run;
  // Of this device or slice; 0 for one that uses it without a share.
  Share share = 0;
  // More than `share` where the scheduler has oversubscribed the device.
  Share granted = 0;
  // The scheduler's name, or kByProcess.
  std::string source;
  // The start of its job, or else of its oldest process here.
  std::optional<Seconds> since;
  std::optional<bool> has_process;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<double> utilization_ratio;
  bool estimated = false;

  bool is_scheduled() const { return source != kByProcess; }
};

struct Device {
  DeviceInfo info;
  // Nothing if it has never answered.
  std::optional<Duration> sample_age;
  // The uptime of the first snapshot that had it.
  Duration first_seen{};
  // It has not answered for more than three intervals, so it has no readings.
  bool silent = false;
  Readings readings;
  std::vector<Tenant> tenants;
  std::vector<Process> processes;
};

// Each physical device with its slices, which follow it.
template <class AnyDevice>
std::vector<std::span<AnyDevice>> families_of(std::span<AnyDevice> devices) {
  std::vector<std::span<AnyDevice>> families;
  while (!devices.empty()) {
    std::size_t size = 1;
    while (size < devices.size() && devices[size].info.parent_uuid == devices.front().info.uuid) ++size;
    families.push_back(devices.first(size));
    devices = devices.subspan(size);
  }
  return families;
}

// A holding that the scheduler says is over.
struct EndedHolding {
  Run run;
  DeviceInfo device;
  Share share = 0;
  std::string source;
  Interval held;
};

// Devices, processes, owners and holdings at one moment.
struct Snapshot {
  Instant time;
  Duration uptime{};
  std::string node;
  bool simulated = false;
  // Slices follow their parent.
  std::vector<Device> devices;
  std::vector<EndedHolding> ended;
  std::vector<CollectorStatus> collectors;
  // Why some processes cannot be seen, and the cure.
  std::string blindness;
};

// Null if it is not there.
inline const Device* find_device(const Snapshot& snapshot, std::string_view uuid) {
  for (const Device& device : snapshot.devices) {
    if (device.info.uuid == uuid) return &device;
  }
  return nullptr;
}

}  // namespace gauger
