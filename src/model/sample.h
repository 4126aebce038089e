#pragma once

#include <vector>

#include "base/time.h"
#include "model/device.h"
#include "model/facts.h"
#include "model/symptoms.h"
#include "model/telemetry.h"

namespace gauger {

struct ProcessReading {
  // As the driver gives it: in the host's PID namespace.
  int pid = 0;
  std::optional<std::uint64_t> memory_bytes;
  // The driver's own figure. 0 if the driver reports such figures and had none for this process.
  std::optional<double> utilization_ratio;
  std::optional<double> memory_busy_ratio;
};

struct DeviceSample {
  DeviceInfo info;
  // The clock's uptime when these readings were taken; nothing if the device has never answered.
  std::optional<Duration> read_at;
  Readings readings;
  // Each PID once; nothing if the driver would not say. The processes of a slice are not on its parent's list.
  std::optional<std::vector<ProcessReading>> processes;
  Telemetry telemetry;
  // Of a physical device.
  Facts facts;
  Symptoms symptoms;
  // Why it has no utilisation, where that is known.
  std::string unmeasured_because;
  // Some readings are still to come for the first time: slow ones, and rates that need a second look.
  bool warming_up = false;
};

// How one source of facts is doing: a driver or a scheduler.
struct CollectorStatus {
  enum class State { kAbsent, kWorking, kFailing };

  // Such as `nvml`, `kernel_log`, `slurm`, `kubelet` or `ledger`.
  std::string name;
  State state = State::kAbsent;
  // Working: its version. Otherwise the cause and the cure.
  std::string detail;
  // Calls that have failed since we started. "Not supported" is no failure.
  std::uint64_t errors = 0;

  bool operator==(const CollectorStatus&) const = default;
};

// Raw readings, each device's newest. Slices follow their parent.
struct Sample {
  std::vector<DeviceSample> devices;
  std::vector<CollectorStatus> collectors;
  // A stand-in driver gave some of it.
  bool simulated = false;
  // Since the last sample, in order. One that both the driver and the kernel's log report is here once.
  std::vector<XidReport> xids;
};

}  // namespace gauger
