#include "profile/device_columns.h"

#include <utility>

#include "profile/pace.h"

namespace gauger::profile {
namespace {

constexpr std::string_view kEnergy = "energy_joules";
constexpr auto kDeviceColumns =
    std::to_array<std::string_view>({"utilization_ratio", "power_watts", kEnergy, "throttled", "temperature_celsius"});
constexpr auto kLevelColumns = std::to_array<std::string_view>(
    {"count", "utilization_ratio", "memory_busy_ratio", "memory_bytes", kEnergy, "estimated"});

void append(std::vector<Column>& columns, const std::string& prefix, std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    columns.push_back({prefix + std::string(name), name == kEnergy ? Column::Kind::kCounter : Column::Kind::kGauge});
  }
}

}  // namespace

void DeviceColumns::Mean::add(double value) {
  newest_ = value;
  if (!is_known(value)) return;
  sum_ += value;
  ++count_;
}

double DeviceColumns::Mean::take() { return count_ == 0 ? newest_ : std::exchange(sum_, 0) / std::exchange(count_, 0); }

DeviceColumns::DeviceColumns(const std::vector<Level>& levels, Duration interval, Membership is_member)
    : lifetime_(lifetime_of_reading(interval)), is_member_(std::move(is_member)), meter_(lifetime_) {
  for (const Level level : levels) levels_.push_back({level});
}

void DeviceColumns::describe(const std::string& name, std::vector<Column>& columns) const {
  append(columns, name + '.', kDeviceColumns);
  for (const LevelUse& each : levels_)
    append(columns, std::string(to_string(each.level)) + '.' + name + '.', kLevelColumns);
}

DeviceUse DeviceColumns::use_of(LevelUse& level, const DeviceReading& reading) const {
  if (level.level == Level::kSystem) return use_by_all(reading);
  if (!is_member_) {
    DeviceUse use = use_by_all(reading);
    use.count = kUnknown;
    use.estimated = true;
    return use;
  }
  std::vector<int> members;
  const DeviceUse use = use_by(reading, [&](int pid) {
    const bool belongs = is_member_(pid, level.level) || std::ranges::binary_search(level.members, pid);
    if (belongs) members.push_back(pid);
    return belongs;
  });
  std::ranges::sort(members);
  level.members = std::move(members);
  return use;
}

void DeviceColumns::add(const DeviceReading& reading) {
  newest_ = reading;
  meter_.add(reading);
  utilization_.add(reading.utilization_ratio);
  power_.add(reading.power_watts);
  for (LevelUse& level : levels_) {
    level.newest = use_of(level, reading);
    level.utilization.add(level.newest.utilization_ratio);
    level.memory_busy.add(level.newest.memory_busy_ratio);
    level.part.add(level.newest.part);
  }
}

std::span<double> DeviceColumns::write(double monotonic, std::span<double> values) {
  const auto rest = values.subspan(kDeviceColumns.size() + levels_.size() * kLevelColumns.size());
  if (!newest_ || monotonic - newest_->monotonic > lifetime_) return rest;

  const double joules = meter_.joules_at(monotonic);
  const double rise = is_known(joules) ? joules - std::exchange(shared_joules_, joules) : kUnknown;
  auto next = std::ranges::copy(std::array{utilization_.take(), power_.take(), joules, newest_->throttled,
                                           newest_->temperature_celsius},
                                values.begin())
                  .out;
  for (LevelUse& level : levels_) {
    const double part_of_rise = rise * level.part.take();
    if (is_known(part_of_rise)) level.joules += part_of_rise;
    const double estimated = level.newest.estimated ? 1 : 0;
    next = std::ranges::copy(std::array{level.newest.count, level.utilization.take(), level.memory_busy.take(),
                                        level.newest.memory_bytes, is_known(part_of_rise) ? level.joules : kUnknown,
                                        is_known(level.newest.part) ? estimated : kUnknown},
                             next)
               .out;
  }
  return rest;
}

}  // namespace gauger::profile
