#pragma once

#include <vector>

#include "model/amounts.h"
#include "model/run.h"
#include "model/telemetry.h"

namespace gauger {

// What a process did, and what happened to its device, while it was seen there.
struct ProcessFigures {
  // Its owner's energy as the books split it, divided among that owner's processes by their use.
  Figure energy_joules;
  // Its own means.
  Figure utilization_ratio;
  Figure memory_busy_ratio;
  // The whole device's means while it was there.
  Figure device_utilization_ratio;
  Figure device_memory_busy_ratio;
  Figure device_encoder_ratio;
  Figure device_decoder_ratio;
  Figure sm_clock_mhz;
  Figure memory_clock_mhz;
  Figure pcie_rx_bytes_per_second;
  Figure pcie_tx_bytes_per_second;
  // What the device's counters rose by.
  Figure ecc_single_errors;
  Figure ecc_double_errors;
  Figure pcie_replays;
  Figure xid_errors;
  // The part of the time in which the clocks were held down, by cause.
  Figure power_slowdown_ratio;
  Figure thermal_slowdown_ratio;
  Figure reliability_slowdown_ratio;
  Figure board_limit_slowdown_ratio;
  Figure low_utilization_slowdown_ratio;
  Figure sync_boost_slowdown_ratio;
  // The time in which the device gave readings, which is all that the rest covers.
  Figure measured_seconds;

  bool operator==(const ProcessFigures&) const = default;
};

inline constexpr auto kProcessFigures = std::to_array<NamedFigure<ProcessFigures>>({
    {"energy_joules", &ProcessFigures::energy_joules},
    {"utilization_ratio", &ProcessFigures::utilization_ratio},
    {"memory_busy_ratio", &ProcessFigures::memory_busy_ratio},
    {"device_utilization_ratio", &ProcessFigures::device_utilization_ratio},
    {"device_memory_busy_ratio", &ProcessFigures::device_memory_busy_ratio},
    {"device_encoder_ratio", &ProcessFigures::device_encoder_ratio},
    {"device_decoder_ratio", &ProcessFigures::device_decoder_ratio},
    {"sm_clock_mhz", &ProcessFigures::sm_clock_mhz},
    {"memory_clock_mhz", &ProcessFigures::memory_clock_mhz},
    {"pcie_rx_bytes_per_second", &ProcessFigures::pcie_rx_bytes_per_second},
    {"pcie_tx_bytes_per_second", &ProcessFigures::pcie_tx_bytes_per_second},
    {"ecc_single_errors", &ProcessFigures::ecc_single_errors},
    {"ecc_double_errors", &ProcessFigures::ecc_double_errors},
    {"pcie_replays", &ProcessFigures::pcie_replays},
    {"xid_errors", &ProcessFigures::xid_errors},
    {"power_slowdown_ratio", &ProcessFigures::power_slowdown_ratio},
    {"thermal_slowdown_ratio", &ProcessFigures::thermal_slowdown_ratio},
    {"reliability_slowdown_ratio", &ProcessFigures::reliability_slowdown_ratio},
    {"board_limit_slowdown_ratio", &ProcessFigures::board_limit_slowdown_ratio},
    {"low_utilization_slowdown_ratio", &ProcessFigures::low_utilization_slowdown_ratio},
    {"sync_boost_slowdown_ratio", &ProcessFigures::sync_boost_slowdown_ratio},
    {"measured_seconds", &ProcessFigures::measured_seconds},
});
static_assert(kProcessFigures.size() * sizeof(Figure) == sizeof(ProcessFigures), "name every figure");

inline constexpr std::size_t kMostXidTimes = 10;

// One process's stay on one device or slice.
struct ProcessSummary {
  int pid = 0;
  std::string name;
  std::string run_key;
  std::string device_uuid;
  // When it was on the device.
  Interval seen;
  std::optional<std::int64_t> peak_memory_bytes;
  std::optional<DeviceTime> used;
  ProcessFigures figures;
  // Of the device's first XIDs in that time.
  std::vector<Seconds> xid_times;
  // Its utilisation was at some time judged from memory.
  bool estimated = false;
  // It is still on the device.
  bool running = false;
  Owner owner;
  std::optional<int> device_index;
  // When the process itself began, which tells it from others that had its PID.
  std::optional<Seconds> born;
};

}  // namespace gauger
