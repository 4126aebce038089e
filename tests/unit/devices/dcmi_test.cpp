#include "rig.h"

namespace gauger::devices {
namespace {

const std::string kUuid = "0A1B2C3D-00E0F1A2-11223344-55667788-99AABBCC";

std::string one_chip(const std::string& model) {
  return R"(
processes:
  - {device: 0, pid: 22, memory: 2GiB, load: 0.25}
  - {device: 0, pid: 11, memory: 1GiB, load: 0.5}
devices:
  - {vendor: ascend, card: 40, minor: 6, bus: 193, memory: 32GiB, reserved: 3GiB, idle_watts: 90.5, busy_watts: 290.5,
     idle_celsius: 30, busy_celsius: 70, uuid: )" +
         kUuid + ", model: " + model + "}\n";
}

const ByPid<std::uint64_t> kItsMemory{{11, kGiB}, {22, 2 * kGiB}};
const Readings kItsReadings{.health = Health::kHealthy,
                            .memory_total_bytes = 32 * kGiB,
                            .memory_used_bytes = 6 * kGiB,
                            .utilization_ratio = 0.75,
                            .power_watts = 240.5,
                            .temperature_celsius = 60};

TEST(Dcmi, ReadsEveryFamilyOnEveryKindOfDriver) {
  const std::map<std::string, std::string> models{{"310B1", "Ascend 310B1"},     {"310P3", "Ascend 310P3"},
                                                  {"910ProB", "Ascend 910ProB"}, {"910B4", "Ascend 910B4"},
                                                  {"Ascend910", "Ascend 910C"},  {"Ascend950PR", "Ascend 950PR"}};
  for (const auto& [name, model] : models) {
    for (const char* quirk : {"", "zero_hbm: true", "long_structures: true"}) {
      SCOPED_TRACE(name + " " + quirk);
      Rig rig(one_chip(name) + "drivers: {dcmi_version: 24.1.rc3, " + quirk + "}");
      ASSERT_EQ(rig.tick(0s).devices.size(), 1);
      EXPECT_EQ(
          rig[0].info,
          (DeviceInfo{.uuid = kUuid, .vendor = "ascend", .model = model, .minor = 6, .pci_bus_id = "0000:C1:00.0"}));
      EXPECT_EQ(rig[0].readings, kItsReadings);
      EXPECT_EQ(memory_by_pid(rig[0]), kItsMemory);
      EXPECT_EQ(utilization_by_pid(rig[0]), (ByPid<double>{{11, {}}, {22, {}}}));
      EXPECT_EQ(rig.dcmi(), (CollectorStatus{"dcmi", State::kWorking, "driver 24.1.rc3", 0}));
    }
  }
}

TEST(Dcmi, ACardsPowerIsCountedOnce) {
  Rig rig(R"(
devices:
  - {vendor: ascend, model: 310P3, card: 2, idle_watts: 20}
  - {vendor: ascend, model: 310P3, card: 2, idle_watts: 40}
  - {vendor: ascend, model: Ascend910, card: 7, idle_watts: 100}
  - {vendor: ascend, model: Ascend910, card: 7, idle_watts: 200})");
  ASSERT_EQ(rig.tick(0s).devices.size(), 4);
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(rig[i].info.index, i);
    EXPECT_EQ(rig[i].readings.power_watts, i < 2 ? 30 : 150);
  }
}

TEST(Dcmi, AnOldLibraryLosesOnlyWhatItLacks) {
  Rig rig(one_chip("310P3") + R"(
drivers:
  missing_symbols: [dcmiv2_init, dcmi_get_device_chip_info_v2, dcmi_get_device_hbm_info, dcmi_mcu_get_power_info,
    dcmi_get_device_info, dcmi_get_device_resource_info, dcmi_get_device_pcie_info_v2])");
  rig.tick(0s);
  EXPECT_EQ(rig[0].info, (DeviceInfo{.uuid = kUuid, .vendor = "ascend", .model = "Ascend 310P3", .minor = 6}));
  EXPECT_EQ(rig[0].readings, kItsReadings);
  EXPECT_FALSE(rig[0].processes);
  EXPECT_EQ(rig.dcmi().errors, 0);
}

TEST(Dcmi, IgnoresTheOutputOfAFailedCallAndRestsAnUnsupportedOne) {
  for (const int code : {-8006, -8010, -8017, -8005, -8255, -8013, -8002}) {
    SCOPED_TRACE(code);
    const bool unsupported = code == -8255 || code == -8013 || code == -8002;
    Rig rig(one_chip("910B4") + "faults: [{kind: error, call: dcmi_get_device_temperature, until: 1s, code: " +
            std::to_string(code) + "}]");
    Readings without = kItsReadings;
    without.temperature_celsius.reset();
    EXPECT_EQ(rig.tick(0s).devices.at(0).readings, without);
    EXPECT_EQ(rig.dcmi().errors, unsupported ? 0 : 1);
    EXPECT_EQ(rig.tick(1s).devices.at(0).readings, unsupported ? without : kItsReadings);
    EXPECT_EQ(rig.tick(10min).devices.at(0).readings, kItsReadings);
  }
}

TEST(Dcmi, A910NeverShowsItsDdrAsDeviceMemory) {
  Rig rig(one_chip("910ProB") + "faults: [{kind: error, code: -8010, call: dcmi_get_device_hbm_info}]");
  EXPECT_FALSE(rig.tick(0s).devices.at(0).readings.memory_total_bytes);
}

TEST(Dcmi, ImpossibleMemoryIsUnknown) {
  for (const char* model : {"310P3", "910B4"}) {
    Rig rig(one_chip(model) + "faults: [{kind: bad_memory}]");
    rig.tick(0s);
    EXPECT_EQ(rig[0].readings.memory_total_bytes, 32 * kGiB) << model;
    EXPECT_FALSE(rig[0].readings.memory_used_bytes) << model;
  }
}

TEST(Dcmi, ProfilingHidesTheLoad) {
  Rig rig(one_chip("910B4") + "faults: [{kind: profiling}]");
  EXPECT_EQ(rig.tick(0s).devices.at(0).readings.utilization_ratio, 0);
}

TEST(Dcmi, AsksOnceMoreForAProcessListThatFails) {
  Rig rig(one_chip("910B4") + R"(
faults:
  - {kind: flaky_list}
  - {kind: error, code: -8009, call: dcmi_get_device_resource_info, from: 1s})");
  EXPECT_EQ(memory_by_pid(rig.tick(0s).devices.at(0)), kItsMemory);
  EXPECT_EQ(rig.dcmi().errors, 0);
  EXPECT_FALSE(rig.tick(1s).devices.at(0).processes);
  EXPECT_EQ(rig.dcmi().errors, 1);
}

TEST(Dcmi, AFullProcessListLeavesTheChipsMemoryWhole) {
  Rig rig("{devices: [{vendor: ascend}], processes: [{device: 0, user: u, copies: 100, memory: 1MiB}]}");
  rig.tick(0s);
  EXPECT_EQ(memory_by_pid(rig[0]).size(), 64);
  EXPECT_EQ(rig[0].readings.memory_used_bytes, 100 * kMiB);
}

TEST(Dcmi, TranslatesLevelsOfHealth) {
  const std::map<std::string, Health> levels{{"0", Health::kHealthy}, {"1", Health::kWarning},
                                             {"2", Health::kFailure}, {"3", Health::kFailure},
                                             {"4", Health::kUnknown}, {"4294967295", Health::kFailure}};
  for (const auto& [level, health] : levels) {
    Rig rig(one_chip("910B4") + "faults: [{kind: health, level: " + level + "}]");
    EXPECT_EQ(rig.tick(0s).devices.at(0).readings.health, health) << level;
  }
}

TEST(Dcmi, ADroppedChipStaysListedUntilItIsBack) {
  Rig rig(one_chip("910B4") + R"(
  - {vendor: ascend, card: 41, load: 0.5}
faults:
  - {kind: lost, device: 0, from: 1s, until: 2s}
  - {kind: error, code: -8010, device: 0, from: 2s, until: 3s})");
  const DeviceInfo known = rig.tick(0s).devices.at(0).info;
  const std::map<Duration, Readings> expected{{1s, {.health = Health::kFailure}}, {2s, {}}, {3s, kItsReadings}};
  for (const auto& [time, readings] : expected) {
    rig.tick(time);
    EXPECT_EQ(rig[0].info, known);
    EXPECT_EQ(rig[0].readings, readings);
    EXPECT_EQ(rig[1].readings.utilization_ratio, 0.5);
  }
}

TEST(Dcmi, AChipWhoseIdIsRefusedIsReadAndAskedAgain) {
  Rig rig(one_chip("910B4") + "faults: [{kind: refused, call: dcmi_get_device_die, until: 1s}]");
  rig.tick(0s);
  EXPECT_THAT(rig.uuids(), ElementsAre("unidentified-ascend-0"));
  EXPECT_EQ(rig[0].readings, kItsReadings);
  rig.tick(10min);
  EXPECT_THAT(rig.uuids(), ElementsAre(kUuid));
}

TEST(Dcmi, APassingErrorNeverLeadsToAnotherId) {
  Rig rig(one_chip("310P3") + "faults: [{kind: error, code: -8010, call: dcmi_get_device_die, until: 1s}]");
  EXPECT_TRUE(rig.tick(0s).devices.empty());
  rig.tick(1s);
  EXPECT_THAT(rig.uuids(), ElementsAre(kUuid));
}

TEST(Dcmi, ExplainsADriverThatWillNotStartAndTriesAgain) {
  for (const char* model : {"910B4", "Ascend950PR"}) {
    for (const char* kind : {"occupied", "not_loaded"}) {
      Rig rig(one_chip(model) + "faults: [{until: 5s, kind: " + kind + "}]");
      EXPECT_TRUE(rig.tick(0s).devices.empty());
      EXPECT_EQ(rig.dcmi().state, State::kFailing);
      EXPECT_THAT(rig.dcmi().detail, HasSubstr("privileged container"));
      EXPECT_EQ(rig.tick(10s).devices.at(0).readings, kItsReadings);
      EXPECT_EQ(rig.dcmi().state, State::kWorking);
    }
  }
}

TEST(Dcmi, FindsChipsThatComeUpAfterItAndKeepsThoseThatGo) {
  Rig rig("devices: [{vendor: ascend, from: 5s, until: 15s}]");
  EXPECT_TRUE(rig.tick(0s).devices.empty());
  EXPECT_EQ(rig.dcmi().state, State::kAbsent);
  EXPECT_EQ(rig.tick(10s).devices.at(0).readings.health, Health::kHealthy);
  EXPECT_EQ(rig.tick(20s).devices.at(0).readings.health, Health::kFailure);
}

}  // namespace
}  // namespace gauger::devices
