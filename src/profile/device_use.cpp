#include "profile/device_use.h"

#include <algorithm>

namespace gauger::profile {
namespace {

using Piece = DeviceReading::Piece;
using Members = std::vector<bool>;

// A counter that rises faster has been replaced.
constexpr double kMostWatts = 100'000;

template <class Number>
double figure(const std::optional<Number>& value) {
  return value ? static_cast<double>(*value) : kUnknown;
}

// The members' part of what the processes have of `field`. Unknown if that of any is, or if they have none at all.
template <class Number>
double part_by(std::optional<Number> ProcessReading::* field, const Piece& piece, const Members& members) {
  double ours = 0;
  double all = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const double amount = figure((*piece.processes)[i].*field);
    all += amount;
    if (members[i]) ours += amount;
  }
  return all > 0 ? ours / all : kUnknown;
}

void add_use(DeviceUse& use, const Piece& piece, const Members& members) {
  const auto count = static_cast<double>(std::ranges::count(members, true));
  if (count == 0) return;
  double part = count / static_cast<double>(members.size());
  double busy_part = 1;
  if (part < 1) {
    // The figures of MPS clients are unknown, as their server is charged with their work, so memory decides then too.
    if (const double measured = part_by(&ProcessReading::utilization_ratio, piece, members); is_known(measured)) {
      part = measured;
    } else {
      const double by_memory = part_by(&ProcessReading::memory_bytes, piece, members);
      if (is_known(by_memory)) part = by_memory;
      use.estimated = use.estimated || piece.utilization_ratio > 0;
    }
    busy_part = part_by(&ProcessReading::memory_busy_ratio, piece, members);
    if (!is_known(busy_part)) busy_part = part;
  }
  use.count += count;
  use.utilization_ratio += piece.fraction * part * piece.utilization_ratio;
  use.memory_busy_ratio += piece.fraction * busy_part * piece.memory_busy_ratio;
  use.part += piece.fraction * part;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i]) use.memory_bytes += figure((*piece.processes)[i].memory_bytes);
  }
}

Piece piece_of(const DeviceSample& sample) {
  return {share_to_ratio(sample.info.fraction), figure(sample.readings.utilization_ratio),
          figure(sample.telemetry.memory_busy_ratio), sample.processes};
}

}  // namespace

DeviceReading reading_of(std::span<const DeviceSample> family, double monotonic) {
  const Readings& whole = family.front().readings;
  DeviceReading reading{.monotonic = monotonic,
                        .utilization_ratio = figure(whole.utilization_ratio),
                        .memory_busy_ratio = figure(family.front().telemetry.memory_busy_ratio),
                        .memory_bytes = figure(whole.memory_used_bytes),
                        .power_watts = figure(whole.power_watts),
                        .energy_joules = figure(whole.energy_millijoules) / 1000,
                        .throttled = figure(whole.throttled),
                        .temperature_celsius = figure(whole.temperature_celsius),
                        .pieces = {piece_of(family.front())}};
  if (family.size() == 1) return reading;

  double utilization = 0;
  double memory = 0;
  for (const DeviceSample& slice : family.subspan(1)) {
    Piece piece = piece_of(slice);
    utilization += piece.fraction * piece.utilization_ratio;
    memory += figure(slice.readings.memory_used_bytes);
    // Ascend lists a vNPU's processes on its chip.
    if (piece.processes || slice.info.vendor != "ascend") reading.pieces.push_back(std::move(piece));
  }
  // In MIG mode a device may tell nothing of itself.
  if (!is_known(reading.utilization_ratio)) reading.utilization_ratio = utilization;
  if (!is_known(reading.memory_bytes)) reading.memory_bytes = memory;
  return reading;
}

DeviceUse use_by_all(const DeviceReading& reading) {
  double count = 0;
  for (const Piece& piece : reading.pieces) {
    count += piece.processes ? static_cast<double>(piece.processes->size()) : kUnknown;
  }
  return {count, reading.utilization_ratio, reading.memory_busy_ratio, reading.memory_bytes, 1};
}

DeviceUse use_by(const DeviceReading& reading, const std::function<bool(int pid)>& is_member) {
  DeviceUse use{0, 0, 0, 0, 0};
  Members members;
  for (const Piece& piece : reading.pieces) {
    if (!piece.processes) return {};
    members.clear();
    for (const ProcessReading& process : *piece.processes) members.push_back(is_member(process.pid));
    add_use(use, piece, members);
  }
  return use;
}

void EnergyMeter::add(const DeviceReading& reading) {
  if (!is_known(reading.energy_joules) && !is_known(reading.power_watts)) return;
  const double gap = reading.monotonic - read_at_;
  const double rise = reading.energy_joules - counter_;
  const double mean_watts = is_known(watts_) ? (watts_ + reading.power_watts) / 2 : reading.power_watts;
  if (rise >= 0 && rise <= kMostWatts * (gap + 1)) {
    metered_ += rise;
  } else if (gap <= longest_gap_ && is_known(mean_watts)) {
    metered_ += mean_watts * gap;
  }
  read_at_ = reading.monotonic;
  counter_ = reading.energy_joules;
  watts_ = reading.power_watts;
}

double EnergyMeter::joules_at(double monotonic) {
  const double age = monotonic - read_at_;
  if (!is_known(age) || age > longest_gap_) return kUnknown;
  const double joules = metered_ + (is_known(watts_) ? watts_ * age : 0);
  if (!is_known(origin_)) origin_ = joules;
  highest_ = std::max(highest_, joules - origin_);
  return highest_;
}

}  // namespace gauger::profile
