#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace gauger {

using Figure = std::optional<double>;

// A figure of `Whole`, by the name that it has in JSON and in the ledger.
template <class Whole>
struct NamedFigure {
  std::string_view name;
  Figure Whole::* member;
};

// The readings that the books do not need. A slice has only those that are its own.
struct Telemetry {
  // Clocks and state.
  Figure sm_clock_mhz;  // Of the AI Cores on Ascend.
  Figure memory_clock_mhz;
  Figure video_clock_mhz;
  Figure performance_state;    // From 0, the fastest, to 15.
  Figure clock_event_reasons;  // NVML's bits.
  Figure memory_temperature_celsius;
  Figure fan_ratio;
  Figure power_limit_watts;
  Figure vgpu_licensed;  // 1 or 0, as are the other flags.

  // Time in which a part was busy.
  Figure memory_busy_ratio;
  Figure encoder_ratio;
  Figure decoder_ratio;

  // Means between the last two readings, from GPM.
  Figure graphics_active_ratio;
  Figure sm_active_ratio;
  Figure sm_occupancy_ratio;
  Figure tensor_active_ratio;
  Figure dram_active_ratio;
  Figure fp64_active_ratio;
  Figure fp32_active_ratio;
  Figure fp16_active_ratio;
  Figure nvlink_rx_bytes_per_second;
  Figure nvlink_tx_bytes_per_second;

  // Memory.
  Figure memory_free_bytes;  // Of unified memory: what the host has available.
  Figure memory_reserved_bytes;
  Figure bar1_used_bytes;

  // Memory errors. The volatile counts start again when the driver does.
  Figure ecc_single_volatile;
  Figure ecc_double_volatile;
  Figure ecc_single_lifetime;
  Figure ecc_double_lifetime;
  Figure retired_pages_single;
  Figure retired_pages_double;
  Figure retired_pages_double_past_week;
  Figure retirement_pending;
  Figure remapped_rows_correctable;
  Figure remapped_rows_uncorrectable;
  Figure remap_pending;
  Figure remap_failed;
  Figure memory_unrepairable;

  // PCIe, as it runs now.
  Figure pcie_generation;
  Figure pcie_width;
  Figure pcie_replays;
  Figure pcie_rx_bytes_per_second;
  Figure pcie_tx_bytes_per_second;

  // NVLink, over all links.
  Figure nvlink_bytes_per_second;  // Both ways together.
  Figure nvlinks_down;             // Those that should be up.
  Figure nvlink_flit_crc_errors;
  Figure nvlink_data_crc_errors;
  Figure nvlink_replay_errors;
  Figure nvlink_recovery_errors;
  Figure nvlink5_errors;  // The sum of NVLink 5's error counters.
  Figure nvlink_recoveries_done;
  Figure nvlink_recoveries_failed;
  Figure nvlink_effective_bit_error_rate;
  Figure nvlink_symbol_bit_error_rate;

  // Time in which the clocks were held down, by cause.
  Figure power_violation_nanoseconds;
  Figure thermal_violation_nanoseconds;
  Figure sync_boost_violation_nanoseconds;
  Figure board_limit_violation_nanoseconds;
  Figure low_utilization_violation_nanoseconds;
  Figure reliability_violation_nanoseconds;

  // What the driver asks for.
  Figure recovery_action;  // NVML's number for it; 0 is nothing.

  bool operator==(const Telemetry&) const = default;
};

inline constexpr auto kTelemetryFigures = std::to_array<NamedFigure<Telemetry>>({
    {"sm_clock_mhz", &Telemetry::sm_clock_mhz},
    {"memory_clock_mhz", &Telemetry::memory_clock_mhz},
    {"video_clock_mhz", &Telemetry::video_clock_mhz},
    {"performance_state", &Telemetry::performance_state},
    {"clock_event_reasons", &Telemetry::clock_event_reasons},
    {"memory_temperature_celsius", &Telemetry::memory_temperature_celsius},
    {"fan_ratio", &Telemetry::fan_ratio},
    {"power_limit_watts", &Telemetry::power_limit_watts},
    {"vgpu_licensed", &Telemetry::vgpu_licensed},
    {"memory_busy_ratio", &Telemetry::memory_busy_ratio},
    {"encoder_ratio", &Telemetry::encoder_ratio},
    {"decoder_ratio", &Telemetry::decoder_ratio},
    {"graphics_active_ratio", &Telemetry::graphics_active_ratio},
    {"sm_active_ratio", &Telemetry::sm_active_ratio},
    {"sm_occupancy_ratio", &Telemetry::sm_occupancy_ratio},
    {"tensor_active_ratio", &Telemetry::tensor_active_ratio},
    {"dram_active_ratio", &Telemetry::dram_active_ratio},
    {"fp64_active_ratio", &Telemetry::fp64_active_ratio},
    {"fp32_active_ratio", &Telemetry::fp32_active_ratio},
    {"fp16_active_ratio", &Telemetry::fp16_active_ratio},
    {"nvlink_rx_bytes_per_second", &Telemetry::nvlink_rx_bytes_per_second},
    {"nvlink_tx_bytes_per_second", &Telemetry::nvlink_tx_bytes_per_second},
    {"memory_free_bytes", &Telemetry::memory_free_bytes},
    {"memory_reserved_bytes", &Telemetry::memory_reserved_bytes},
    {"bar1_used_bytes", &Telemetry::bar1_used_bytes},
    {"ecc_single_volatile", &Telemetry::ecc_single_volatile},
    {"ecc_double_volatile", &Telemetry::ecc_double_volatile},
    {"ecc_single_lifetime", &Telemetry::ecc_single_lifetime},
    {"ecc_double_lifetime", &Telemetry::ecc_double_lifetime},
    {"retired_pages_single", &Telemetry::retired_pages_single},
    {"retired_pages_double", &Telemetry::retired_pages_double},
    {"retired_pages_double_past_week", &Telemetry::retired_pages_double_past_week},
    {"retirement_pending", &Telemetry::retirement_pending},
    {"remapped_rows_correctable", &Telemetry::remapped_rows_correctable},
    {"remapped_rows_uncorrectable", &Telemetry::remapped_rows_uncorrectable},
    {"remap_pending", &Telemetry::remap_pending},
    {"remap_failed", &Telemetry::remap_failed},
    {"memory_unrepairable", &Telemetry::memory_unrepairable},
    {"pcie_generation", &Telemetry::pcie_generation},
    {"pcie_width", &Telemetry::pcie_width},
    {"pcie_replays", &Telemetry::pcie_replays},
    {"pcie_rx_bytes_per_second", &Telemetry::pcie_rx_bytes_per_second},
    {"pcie_tx_bytes_per_second", &Telemetry::pcie_tx_bytes_per_second},
    {"nvlink_bytes_per_second", &Telemetry::nvlink_bytes_per_second},
    {"nvlinks_down", &Telemetry::nvlinks_down},
    {"nvlink_flit_crc_errors", &Telemetry::nvlink_flit_crc_errors},
    {"nvlink_data_crc_errors", &Telemetry::nvlink_data_crc_errors},
    {"nvlink_replay_errors", &Telemetry::nvlink_replay_errors},
    {"nvlink_recovery_errors", &Telemetry::nvlink_recovery_errors},
    {"nvlink5_errors", &Telemetry::nvlink5_errors},
    {"nvlink_recoveries_done", &Telemetry::nvlink_recoveries_done},
    {"nvlink_recoveries_failed", &Telemetry::nvlink_recoveries_failed},
    {"nvlink_effective_bit_error_rate", &Telemetry::nvlink_effective_bit_error_rate},
    {"nvlink_symbol_bit_error_rate", &Telemetry::nvlink_symbol_bit_error_rate},
    {"power_violation_nanoseconds", &Telemetry::power_violation_nanoseconds},
    {"thermal_violation_nanoseconds", &Telemetry::thermal_violation_nanoseconds},
    {"sync_boost_violation_nanoseconds", &Telemetry::sync_boost_violation_nanoseconds},
    {"board_limit_violation_nanoseconds", &Telemetry::board_limit_violation_nanoseconds},
    {"low_utilization_violation_nanoseconds", &Telemetry::low_utilization_violation_nanoseconds},
    {"reliability_violation_nanoseconds", &Telemetry::reliability_violation_nanoseconds},
    {"recovery_action", &Telemetry::recovery_action},
});
static_assert(kTelemetryFigures.size() * sizeof(Figure) == sizeof(Telemetry), "name every figure");

}  // namespace gauger
