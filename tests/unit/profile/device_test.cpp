#include <gmock/gmock.h>

#include "profile/device_choice.h"
#include "profile/device_columns.h"

namespace gauger::profile {
namespace {

using namespace std::chrono_literals;
using Processes = std::vector<ProcessReading>;

bool is_odd(int pid) { return pid % 2 == 1; }

DeviceSample device(std::optional<double> utilization, std::optional<Processes> processes, Share fraction = kWhole) {
  return {.info = {.vendor = "nvidia", .fraction = fraction},
          .readings = {.utilization_ratio = utilization, .power_watts = 100},
          .processes = std::move(processes)};
}

DeviceUse use_of(const std::vector<DeviceSample>& family) { return use_by(reading_of(family, 0), is_odd); }

TEST(DeviceUse, TheDriversFiguresAreScaledToTheDevices) {
  const DeviceUse use = use_of({device(0.8, Processes{{1, 10, 0.9}, {2, 90, 0.3}})});
  EXPECT_DOUBLE_EQ(use.utilization_ratio, 0.6);
  EXPECT_EQ(use.memory_bytes, 10);
  EXPECT_FALSE(use.estimated);
}

TEST(DeviceUse, AnOnlyUserHasAllOfItWithoutAnEstimate) {
  const DeviceUse use = use_of({device(0.8, Processes{{1, 10}, {3}})});
  EXPECT_EQ(use.utilization_ratio, 0.8);
  EXPECT_FALSE(use.estimated);
  EXPECT_FALSE(is_known(use.memory_bytes));
}

TEST(DeviceUse, MemoryAndThenNumbersStandInForFigures) {
  const DeviceUse mps_client = use_of({device(0.8, Processes{{1, 90}, {2, 10, 0.8}})});
  EXPECT_DOUBLE_EQ(mps_client.utilization_ratio, 0.72);
  EXPECT_TRUE(mps_client.estimated);
  EXPECT_DOUBLE_EQ(use_of({device(0.9, Processes{{1}, {2}, {4}})}).utilization_ratio, 0.3);
}

TEST(DeviceUse, WithoutAListItIsUnknownAndWithoutAProcessItIsNothing) {
  EXPECT_FALSE(is_known(use_of({device(0.8, std::nullopt)}).utilization_ratio));
  EXPECT_EQ(use_of({device(std::nullopt, Processes{{2}})}).utilization_ratio, 0);
}

TEST(DeviceUse, ASliceCountsByItsFraction) {
  std::vector family{device(std::nullopt, Processes{}), device(0.8, Processes{{1, 5}}, kWhole / 4),
                     device(0.2, Processes{{2, 7}}, kWhole / 2)};
  EXPECT_DOUBLE_EQ(reading_of(family, 0).utilization_ratio, 0.3);
  EXPECT_DOUBLE_EQ(use_of(family).utilization_ratio, 0.2);
  EXPECT_EQ(use_of(family).part, 0.25);
  family[2].readings.utilization_ratio.reset();
  EXPECT_FALSE(is_known(reading_of(family, 0).utilization_ratio));
  EXPECT_DOUBLE_EQ(use_of(family).utilization_ratio, 0.2);
}

TEST(DeviceUse, TheProcessesOfAVnpuAreOnItsChip) {
  std::vector family{device(0.5, Processes{{1, 5}}), device(std::nullopt, std::nullopt, kWhole / 4)};
  family[1].info.vendor = "ascend";
  EXPECT_EQ(use_of(family).utilization_ratio, 0.5);
}

TEST(EnergyMeter, CarriesOnBetweenReadingsAndNeverFalls) {
  EnergyMeter meter(3);
  EXPECT_FALSE(is_known(meter.joules_at(0)));
  meter.add({.monotonic = 0, .power_watts = 100, .energy_joules = 5000});
  EXPECT_EQ(meter.joules_at(0), 0);
  EXPECT_DOUBLE_EQ(meter.joules_at(0.02), 2);
  EXPECT_DOUBLE_EQ(meter.joules_at(0.9), 90);
  meter.add({.monotonic = 1, .power_watts = 50, .energy_joules = 5060});
  EXPECT_DOUBLE_EQ(meter.joules_at(1), 90);
  EXPECT_DOUBLE_EQ(meter.joules_at(2), 110);
}

TEST(EnergyMeter, PowerBridgesAResetButNoLongGap) {
  EnergyMeter meter(3);
  meter.add({.monotonic = 0, .power_watts = 100, .energy_joules = 5000});
  meter.joules_at(0);
  meter.add({.monotonic = 1, .power_watts = 200, .energy_joules = 3});
  EXPECT_DOUBLE_EQ(meter.joules_at(1), 150);
  EXPECT_FALSE(is_known(meter.joules_at(5)));
  meter.add({.monotonic = 10, .power_watts = 200, .energy_joules = 1003});
  EXPECT_DOUBLE_EQ(meter.joules_at(10), 1150);
  meter.add({.monotonic = 20, .power_watts = 200});
  EXPECT_DOUBLE_EQ(meter.joules_at(20), 1150);
}

TEST(DeviceColumns, ARowHasTheMeanSinceTheLastAndKeepsAProcessThatHasEnded) {
  bool is_alive = true;
  DeviceColumns columns({Level::kProcess}, 1s, [&](int pid, Level) { return is_alive && is_odd(pid); });
  std::vector<Column> names;
  columns.describe("gpu0", names);
  const auto add = [&](double at, double load) {
    columns.add(reading_of(std::vector{device(load, Processes{{1, 5}})}, at));
  };
  const auto utilization_at = [&](double at) {
    std::vector values(names.size(), kUnknown);
    EXPECT_TRUE(columns.write(at, values).empty());
    return values.at(std::ranges::find(names, "process.gpu0.utilization_ratio", &Column::name) - names.begin());
  };
  add(0, 0.25);
  is_alive = false;
  add(1, 0.75);
  EXPECT_EQ(utilization_at(1), 0.5);
  EXPECT_EQ(utilization_at(4), 0.75);
  EXPECT_FALSE(is_known(utilization_at(4.1)));
}

TEST(DeviceChoice, SlurmsNumbersCountOnlyWhereTheyAreUnambiguous) {
  const auto kept = [](const std::vector<int>& minors, std::string_view granted) {
    std::vector<DeviceSample> devices;
    devices.reserve(minors.size());
    for (const int minor : minors)
      devices.push_back({.info = {.index = static_cast<int>(devices.size()), .minor = minor}});
    keep_granted(devices, granted);
    return devices.size();
  };
  EXPECT_EQ(kept({0, 1, 2}, "0,2"), 2);
  EXPECT_EQ(kept({1, 0, 2}, "0"), 3);
  EXPECT_EQ(kept({0, 1}, "1,3"), 2);
  EXPECT_EQ(kept({0, 1}, ""), 2);
}

}  // namespace
}  // namespace gauger::profile
