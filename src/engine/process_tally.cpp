#include "engine/process_tally.h"

namespace gauger::engine {
namespace {

using P = ProcessFigures;
using T = Telemetry;

struct Origin {
  Figure P::* figure;
  Figure T::* reading;
};

// A slice has its own or none.
constexpr std::array<Origin, 5> kActivities{{{&P::device_memory_busy_ratio, &T::memory_busy_ratio},
                                             {&P::device_encoder_ratio, &T::encoder_ratio},
                                             {&P::device_decoder_ratio, &T::decoder_ratio},
                                             {&P::pcie_rx_bytes_per_second, &T::pcie_rx_bytes_per_second},
                                             {&P::pcie_tx_bytes_per_second, &T::pcie_tx_bytes_per_second}}};
constexpr std::array<Origin, 3> kErrors{{{&P::ecc_single_errors, &T::ecc_single_volatile},
                                         {&P::ecc_double_errors, &T::ecc_double_volatile},
                                         {&P::pcie_replays, &T::pcie_replays}}};
constexpr std::array<Origin, 6> kSlowdowns{
    {{&P::power_slowdown_ratio, &T::power_violation_nanoseconds},
     {&P::thermal_slowdown_ratio, &T::thermal_violation_nanoseconds},
     {&P::reliability_slowdown_ratio, &T::reliability_violation_nanoseconds},
     {&P::board_limit_slowdown_ratio, &T::board_limit_violation_nanoseconds},
     {&P::low_utilization_slowdown_ratio, &T::low_utilization_violation_nanoseconds},
     {&P::sync_boost_slowdown_ratio, &T::sync_boost_violation_nanoseconds}}};

bool is_in(std::span<const Origin> origins, Figure P::* figure) {
  return std::ranges::count(origins, figure, &Origin::figure) > 0;
}

bool is_summed(Figure P::* figure) {
  return figure == &P::energy_joules || figure == &P::xid_errors || figure == &P::measured_seconds ||
         is_in(kErrors, figure);
}

}  // namespace

ProcessFigures figures_of(const Device& device, const Device& physical, const Device* before, Seconds seconds) {
  // A counter that has fallen has started again, and what it counted before that is lost.
  const auto rise_of = [&](Figure T::* counter) {
    const Figure now = physical.telemetry.*counter;
    const Figure earlier = before != nullptr ? before->telemetry.*counter : std::nullopt;
    return now && earlier && *now >= *earlier ? Figure(*now - *earlier) : std::nullopt;
  };
  ProcessFigures figures{.device_utilization_ratio = device.readings.utilization_ratio,
                         .sm_clock_mhz = physical.telemetry.sm_clock_mhz,
                         .memory_clock_mhz = physical.telemetry.memory_clock_mhz};
  const bool has_readings = physical.readings != Readings{.health = physical.readings.health};
  figures.measured_seconds = has_readings ? seconds : 0;
  if (physical.facts.reports_xids) figures.xid_errors = 0;
  for (const auto& [figure, reading] : kActivities) figures.*figure = device.telemetry.*reading;
  for (const auto& [figure, counter] : kErrors) figures.*figure = rise_of(counter);
  for (const auto& [figure, counter] : kSlowdowns) {
    const Figure nanoseconds = rise_of(counter);
    if (nanoseconds && seconds > 0) figures.*figure = *nanoseconds / 1e9 / static_cast<double>(seconds);
  }
  return figures;
}

void ProcessTally::add(const ProcessFigures& stretch, Seconds seconds) {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto member = kProcessFigures.at(i).member;
    const Figure figure = stretch.*member;
    if (!figure) continue;
    Sum& sum = sums_.at(i);
    sum.amount += is_summed(member) ? *figure : *figure * static_cast<double>(seconds);
    sum.seconds = std::max<Seconds>(sum.seconds, 0) + seconds;
  }
}

ProcessFigures ProcessTally::figures() const {
  ProcessFigures figures;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto member = kProcessFigures.at(i).member;
    const auto& [amount, seconds] = sums_.at(i);
    if (is_summed(member) && seconds >= 0) figures.*member = amount;
    if (is_summed(member) || seconds <= 0) continue;
    const double mean = amount / static_cast<double>(seconds);
    // Two readings are never exactly the booked seconds apart.
    figures.*member = is_in(kSlowdowns, member) ? std::min(mean, 1.0) : mean;
  }
  return figures;
}

}  // namespace gauger::engine
