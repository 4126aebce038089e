#include "sim/nvml/telemetry.h"

#include <bit>

namespace gauger::sim::nvml {
namespace {

using Kind = Fault::Kind;
using T = Telemetry;

constexpr double kIdleMegahertz = 210;

constexpr std::array kVolatileCounts{&T::ecc_single_volatile,
                                     &T::ecc_double_volatile,
                                     &T::pcie_replays,
                                     &T::nvlink_flit_crc_errors,
                                     &T::nvlink_data_crc_errors,
                                     &T::nvlink_replay_errors,
                                     &T::nvlink_recovery_errors,
                                     &T::nvlink5_errors,
                                     &T::nvlink_recoveries_done,
                                     &T::nvlink_recoveries_failed,
                                     &T::power_violation_nanoseconds,
                                     &T::thermal_violation_nanoseconds,
                                     &T::sync_boost_violation_nanoseconds,
                                     &T::board_limit_violation_nanoseconds,
                                     &T::low_utilization_violation_nanoseconds,
                                     &T::reliability_violation_nanoseconds};

Telemetry counts_when_healthy(const Gpu& gpu) {
  Telemetry counts;
  counts.ecc_single_volatile = counts.ecc_double_volatile = counts.pcie_replays = counts.recovery_action = 0.0;
  counts.power_violation_nanoseconds = counts.thermal_violation_nanoseconds = 0.0;
  counts.sync_boost_violation_nanoseconds = counts.board_limit_violation_nanoseconds = 0.0;
  counts.low_utilization_violation_nanoseconds = counts.reliability_violation_nanoseconds = 0.0;
  if (gpu.architecture >= Architecture::kHopper) counts.memory_unrepairable = 0;
  if (gpu.architecture >= Architecture::kAmpere) {
    counts.remapped_rows_correctable = counts.remapped_rows_uncorrectable = counts.remap_pending = counts.remap_failed =
        0.0;
  } else {
    counts.retired_pages_single = counts.retired_pages_double = counts.retirement_pending = 0.0;
  }
  if (gpu.nvlinks.empty()) return counts;
  if (gpu.architecture >= Architecture::kBlackwell) {
    counts.nvlink5_errors = counts.nvlink_recoveries_done = counts.nvlink_recoveries_failed = 0.0;
    counts.nvlink_effective_bit_error_rate = counts.nvlink_symbol_bit_error_rate = kLeastBitErrorRate;
  } else {
    counts.nvlink_flit_crc_errors = counts.nvlink_data_crc_errors = 0.0;
    counts.nvlink_replay_errors = counts.nvlink_recovery_errors = 0.0;
  }
  return counts;
}

// A GPU that has one of these has them all.
void complete(std::initializer_list<Figure*> group) {
  if (std::ranges::none_of(group, [](const Figure* figure) { return figure->has_value(); })) return;
  for (Figure* figure : group) *figure = figure->value_or(0);
}

}  // namespace

Clocks fastest_clocks(const Device& device) {
  // Of the K80, M60, P100, V100, T4, A100, L40S, H100 and B200.
  constexpr auto kByArchitecture = std::to_array<Clocks>({{875, 2505, 540},
                                                          {1177, 2505, 1083},
                                                          {1480, 715, 1328},
                                                          {1530, 877, 1372},
                                                          {1590, 5001, 1470},
                                                          {1410, 1593, 1290},
                                                          {2520, 9001, 1965},
                                                          {1980, 2619, 1545},
                                                          {1965, 3996, 1965}});
  return kByArchitecture.at(static_cast<std::size_t>(device.gpu.architecture));
}

std::uint64_t bar1_bytes(std::uint64_t memory_bytes) { return std::bit_ceil(memory_bytes); }

bool is_link_up(const Call& call, unsigned link) {
  if (in_mig_mode(call)) return false;
  const Fault* fault = call.suffers(Kind::kNvlinkDown);
  const Curve* set = call.device->counter(&T::nvlinks_down);
  const double down = (fault ? fault->count : 0) + (set ? set->at(call.scene.time) : 0);
  return link + down < static_cast<double>(call.device->gpu.nvlinks.size());
}

Telemetry activity_under(double load) {
  return {.memory_busy_ratio = load / 2,
          .encoder_ratio = 0,
          .decoder_ratio = 0,
          .graphics_active_ratio = load,
          .sm_active_ratio = load * 0.9,
          .sm_occupancy_ratio = load * 0.4,
          .tensor_active_ratio = load * 0.6,
          .dram_active_ratio = load * 0.45,
          .fp64_active_ratio = 0,
          .fp32_active_ratio = load * 0.1,
          .fp16_active_ratio = load * 0.05,
          .pcie_rx_bytes_per_second = load * 1000 * kMebibyte,
          .pcie_tx_bytes_per_second = load * 250 * kMebibyte};
}

Telemetry gauges_of(const Call& call) {
  const Device& device = *call.device;
  const double load = call.scene.load(device, nullptr);
  const bool throttled = call.suffers(Kind::kThrottled) != nullptr;
  const bool capped = call.suffers(Kind::kPowerCapped) != nullptr;
  const double pace = (throttled ? 0.6 : 1) * (capped ? 0.85 : 1);
  const auto slowdowns = (throttled ? kReasonSwThermalSlowdown : 0) | (capped ? kReasonSwPowerCap : 0);
  const bool has_fan =
      device.model.find("GeForce") != std::string::npos || device.model.find("RTX") != std::string::npos;
  const Clocks fastest = fastest_clocks(device);

  Telemetry gauges = activity_under(load);
  gauges.sm_clock_mhz = load > 0 ? fastest.sm * pace : kIdleMegahertz;
  gauges.video_clock_mhz = fastest.video * (load > 0 ? pace : 0.5);
  gauges.memory_clock_mhz = fastest.memory;
  // A server's GPU stays in its fastest state.
  gauges.performance_state = has_fan && load == 0 ? 8 : 0;
  gauges.clock_event_reasons = static_cast<double>(slowdowns == 0 && load == 0 ? kReasonGpuIdle : slowdowns);
  gauges.memory_temperature_celsius = std::lerp(device.idle_celsius + 4, device.busy_celsius + 8, load);
  if (has_fan) gauges.fan_ratio = std::lerp(0.3, 0.8, load);
  gauges.power_limit_watts = device.gpu.power_limit_watts;
  gauges.bar1_used_bytes = (load > 0 ? 5 : 1) * static_cast<double>(kMebibyte);
  gauges.pcie_generation = device.gpu.pcie_generation;
  gauges.pcie_width = device.gpu.pcie_width;
  gauges = call.scene.with_counters(device, gauges);
  if (in_mig_mode(call)) gauges.memory_busy_ratio = gauges.encoder_ratio = gauges.decoder_ratio = std::nullopt;
  return gauges;
}

Telemetry counts_of(const Call& call) {
  const Device& device = *call.device;
  Meters& meters = call.session->stage->meters();
  Telemetry counts = call.scene.with_counters(device, counts_when_healthy(device.gpu));
  if (const auto restart = meters.restarted_at(call.scene, device)) {
    const Telemetry before = call.scene.at(*restart - Duration{1}).with_counters(device, {});
    for (const auto count : kVolatileCounts) {
      if (before.*count) counts.*count = std::max((counts.*count).value_or(0) - (before.*count).value_or(0), 0.0);
    }
  }
  const auto add = [&](Figure& time, Meters::Kind meter) {
    time = time.value_or(0) + meters.read(meter, call.scene, device);
  };
  add(counts.thermal_violation_nanoseconds, Meters::kThrottledNanoseconds);
  add(counts.power_violation_nanoseconds, Meters::kPowerCappedNanoseconds);

  complete({&counts.retired_pages_single, &counts.retired_pages_double, &counts.retirement_pending});
  const auto rows = {&counts.remapped_rows_correctable, &counts.remapped_rows_uncorrectable, &counts.remap_pending,
                     &counts.remap_failed};
  complete(rows);
  if (in_mig_mode(call)) {
    for (Figure* figure : rows) figure->reset();
  }
  return counts;
}

}  // namespace gauger::sim::nvml
