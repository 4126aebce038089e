#pragma once

#include <span>
#include <vector>

#include "model/container.h"
#include "model/event.h"
#include "model/incident.h"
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
  std::optional<double> memory_busy_ratio;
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
  // Of a pod: those that were given this device.
  std::vector<ContainerUse> containers;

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
  Telemetry telemetry;
  Facts facts;
  Symptoms symptoms;
  std::string unmeasured_because;
  bool warming_up = false;

  // These three are a physical device's. Its slices have its `readings.health`.
  // Those that are open, the worst first.
  std::vector<Incident> incidents;
  // The limits that it is beyond now, each as the event that told of it.
  std::vector<Event> breaches;
  // Since the engine started, the most recent last. Nothing if XIDs cannot be heard of.
  std::optional<std::vector<XidTally>> xid_tallies;
};

// Its health or its worst incident, so a device that has stopped answering has failed.
inline Health verdict_of(const Device& device) {
  return std::max(device.readings.health, device.incidents.empty() ? Health::kUnknown : device.incidents[0].severity);
}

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

// The process that took a snapshot.
struct EngineStatus {
  std::string version;
  int pid = 0;
  Instant started;
  Duration interval{};
  std::optional<std::uint64_t> memory_bytes;
  std::optional<double> cpu_seconds;
  // Of one core, over the last few seconds.
  std::optional<double> cpu_ratio;
  // The newest event so far. A listener that begins after it hears all that is later than this snapshot.
  EventId last_event = 0;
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
  // The scheduler's last word on each run that has lately ended, whether or not it was given a device.
  std::vector<Run> ended_runs;
  std::vector<CollectorStatus> collectors;
  // Why some processes cannot be seen, and the cure.
  std::string blindness;
  EngineStatus engine;
  // Since the snapshot before: the XIDs that came, and what health and the policies made of the readings.
  std::vector<XidReport> xids;
  std::vector<Event> events;
};

// Null if it is not there.
inline const Device* find_device(const Snapshot& snapshot, std::string_view uuid) {
  for (const Device& device : snapshot.devices) {
    if (device.info.uuid == uuid) return &device;
  }
  return nullptr;
}

}  // namespace gauger
