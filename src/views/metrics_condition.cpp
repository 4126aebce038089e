#include "views/metrics_condition.h"

namespace gauger::views {
namespace {

struct Charted {
  Metric metric;
  Figure Telemetry::* figure;
  // What tells it from the other series of its metric.
  std::string_view label = {};
  std::string_view value = {};
  // From its own unit to the base unit.
  double factor = 1;
};

constexpr double kMegahertz = 1e6;
constexpr double kNanoseconds = 1e-9;

constexpr Metric kClock{"gauger_device_clock_hertz", "The rate of one of the device's clocks."};
constexpr Metric kActivity{"gauger_device_activity_ratio", "How busy a part of the device is, from 0 to 1."};
constexpr Metric kEcc{"gauger_device_ecc_errors_total", "Memory errors since the driver started."};
constexpr Metric kRetired{"gauger_device_retired_pages", "Pages of memory taken out of use."};
constexpr Metric kRemapped{"gauger_device_remapped_rows", "Rows of memory replaced by spare ones."};
constexpr Metric kPcie{"gauger_device_pcie_bytes_per_second", "Traffic over PCIe."};
constexpr Metric kNvlink{"gauger_device_nvlink_bytes_per_second", "Traffic over all NVLinks, both ways together."};
constexpr Metric kNvlinkErrors{"gauger_device_nvlink_errors_total", "Errors on all NVLinks."};
constexpr Metric kThrottled{"gauger_device_throttled_seconds_total", "Time in which the clocks were held down."};

using T = Telemetry;

constexpr auto kCharted = std::to_array<Charted>({
    {kClock, &T::sm_clock_mhz, "clock", "sm", kMegahertz},
    {kClock, &T::memory_clock_mhz, "clock", "memory", kMegahertz},
    {{"gauger_device_memory_temperature_celsius", "The temperature of its memory."}, &T::memory_temperature_celsius},
    {{"gauger_device_fan_ratio", "The fan's speed, as a part of its highest."}, &T::fan_ratio},
    {{"gauger_device_power_limit_watts", "The power limit that is in force."}, &T::power_limit_watts},
    {kActivity, &T::memory_busy_ratio, "part", "memory"},
    {kActivity, &T::encoder_ratio, "part", "encoder"},
    {kActivity, &T::decoder_ratio, "part", "decoder"},
    {kActivity, &T::graphics_active_ratio, "part", "graphics"},
    {kActivity, &T::sm_active_ratio, "part", "sm"},
    {kActivity, &T::tensor_active_ratio, "part", "tensor"},
    {kActivity, &T::dram_active_ratio, "part", "dram"},
    {kActivity, &T::fp64_active_ratio, "part", "fp64"},
    {kActivity, &T::fp32_active_ratio, "part", "fp32"},
    {kActivity, &T::fp16_active_ratio, "part", "fp16"},
    {{"gauger_device_sm_occupancy_ratio", "Resident warps, as a part of those that fit."}, &T::sm_occupancy_ratio},
    {kEcc, &T::ecc_single_volatile, "kind", "correctable"},
    {kEcc, &T::ecc_double_volatile, "kind", "uncorrectable"},
    {kRetired, &T::retired_pages_single, "kind", "correctable"},
    {kRetired, &T::retired_pages_double, "kind", "uncorrectable"},
    {kRemapped, &T::remapped_rows_correctable, "kind", "correctable"},
    {kRemapped, &T::remapped_rows_uncorrectable, "kind", "uncorrectable"},
    {{"gauger_device_pcie_generation", "The generation at which its PCIe link runs."}, &T::pcie_generation},
    {{"gauger_device_pcie_lanes", "The width at which its PCIe link runs."}, &T::pcie_width},
    {{"gauger_device_pcie_replays_total", "PCIe packets that had to be sent again."}, &T::pcie_replays},
    {kPcie, &T::pcie_rx_bytes_per_second, "direction", "receive"},
    {kPcie, &T::pcie_tx_bytes_per_second, "direction", "transmit"},
    {kNvlink, &T::nvlink_bytes_per_second},
    {{"gauger_device_nvlinks_down", "NVLinks that should be up and are not."}, &T::nvlinks_down},
    {kNvlinkErrors, &T::nvlink_flit_crc_errors, "kind", "flit_crc"},
    {kNvlinkErrors, &T::nvlink_data_crc_errors, "kind", "data_crc"},
    {kNvlinkErrors, &T::nvlink_replay_errors, "kind", "replay"},
    {kNvlinkErrors, &T::nvlink_recovery_errors, "kind", "recovery"},
    {kNvlinkErrors, &T::nvlink5_errors, "kind", "nvlink5"},
    {kThrottled, &T::power_violation_nanoseconds, "cause", "power", kNanoseconds},
    {kThrottled, &T::thermal_violation_nanoseconds, "cause", "thermal", kNanoseconds},
    {kThrottled, &T::sync_boost_violation_nanoseconds, "cause", "sync_boost", kNanoseconds},
    {kThrottled, &T::board_limit_violation_nanoseconds, "cause", "board_limit", kNanoseconds},
    {kThrottled, &T::reliability_violation_nanoseconds, "cause", "reliability", kNanoseconds},
});

// Prometheus sees no rise in a counter that is born at 1, so the codes that people alert on are there from 0.
constexpr std::array kExpectedXids{48, 64, 74, 79, 94, 95, 119, 120, 140};

void add_xids(Exposition& page, const Labels& device, const std::vector<XidTally>& tallies) {
  constexpr Metric kCount{"gauger_device_xids_total", "XIDs of this code since the agent started."};
  const auto about = [&](int code) { return page.about(device.with("xid", std::to_string(code))); };
  for (const int code : kExpectedXids) about(code).add(kCount, 0);
  for (const XidTally& tally : tallies) {
    const auto series = about(tally.code);
    series.add(kCount, static_cast<double>(tally.count));
    series.add({"gauger_device_xid_last_timestamp_seconds", "When the last XID of this code came."},
               in_seconds(tally.last.time_since_epoch()));
  }
}

}  // namespace

void add_telemetry(Exposition& page, const Labels& device, const Telemetry& telemetry) {
  Labels labels;
  for (const Charted& charted : kCharted) {
    const Figure& figure = telemetry.*charted.figure;
    if (!figure) continue;
    labels = device;
    page.about(labels.add(charted.label, charted.value)).add(charted.metric, *figure * charted.factor);
  }
}

void add_health(Exposition& page, const Labels& labels, const Device& device) {
  if (const Health verdict = verdict_of(device); verdict != Health::kUnknown) {
    for (const Health state : {Health::kHealthy, Health::kWarning, Health::kFailure}) {
      page.about(labels.with("state", to_string(state)))
          .add({"gauger_device_health", "1 for the state that the device is in, and 0 for the others."},
               state == verdict);
    }
  }
  for (const Incident& incident : device.incidents) {
    page.about(labels.with("rule", incident.rule)
                   .add("code", incident.code ? std::to_string(*incident.code) : "")
                   .add("system", kSystemNames.at(static_cast<std::size_t>(incident.system)))
                   .add("severity", to_string(incident.severity)))
        .add({"gauger_device_incident", "1 for each open incident."}, 1);
  }
  if (device.xid_tallies) add_xids(page, labels, *device.xid_tallies);
}

}  // namespace gauger::views
