#include "amd_tree.h"
#include "rig.h"

namespace gauger::devices {
namespace {

std::string one_chip(const std::string& model) {
  return R"(
devices:
  - vendor: ascend
    memory: 32GiB
    reserved: 3GiB
    counters: {sm_clock_mhz: 800, memory_clock_mhz: 1600, memory_temperature_celsius: 47, memory_busy_ratio: 0.25,
      ecc_single_volatile: 1, ecc_double_volatile: 2, ecc_single_lifetime: 3, ecc_double_lifetime: 4,
      retired_pages_single: 5, retired_pages_double: 6}
    model: )" +
         model + "\n";
}

TEST(DcmiTelemetry, ReadsEachKindOfMemoryInBothFamilies) {
  for (const std::string model : {"310P3", "910ProB", "910B4", "Ascend950PR"}) {
    SCOPED_TRACE(model);
    Rig rig(one_chip(model) + "drivers: {dcmi_version: 24.1.rc3}");
    rig.tick(0s);
    EXPECT_EQ(rig[0].telemetry, (Telemetry{.sm_clock_mhz = 800,
                                           .memory_clock_mhz = 1600,
                                           .memory_temperature_celsius = model == "310P3" ? Figure{} : 47,
                                           .memory_busy_ratio = 0.25,
                                           .memory_free_bytes = 29 * kGiB,
                                           .ecc_single_volatile = 1,
                                           .ecc_double_volatile = 2,
                                           .ecc_single_lifetime = 3,
                                           .ecc_double_lifetime = 4,
                                           .retired_pages_single = 5,
                                           .retired_pages_double = 6}));
    EXPECT_EQ(rig[0].facts.driver_version, "24.1.rc3");
    EXPECT_GT(rig[0].facts.max_sm_clock_mhz, 800);
    EXPECT_EQ(rig[0].symptoms, Symptoms{.alarm_level = 0});
    EXPECT_EQ(rig.dcmi().errors, 0);
  }
}

TEST(DcmiTelemetry, TellsOfAlarmsUnreadablePowerAndLoss) {
  for (const std::string model : {"910B4", "Ascend950PR"}) {
    SCOPED_TRACE(model);
    Rig rig(one_chip(model) + R"(
faults:
  - {kind: health, level: 2, codes: [0x80E01801, 0x40F84E00], until: 1s}
  - {kind: error, code: -8010, call: dcmi_get_device_power_info, from: 1s, until: 2s}
  - {kind: error, code: -8010, call: dcmiv2_get_device_power_info, from: 1s, until: 2s}
  - {kind: lost, from: 2s})");
    EXPECT_EQ(rig.tick(0s).devices.at(0).symptoms,
              (Symptoms{.alarm_level = 2, .error_codes = {0x40F84E00, 0x80E01801}}));
    const Facts facts = rig[0].facts;
    EXPECT_EQ(rig.tick(1s).devices.at(0).symptoms, (Symptoms{.power_unreadable = true, .alarm_level = 0}));
    EXPECT_EQ(rig.tick(2s).devices.at(0).symptoms, Symptoms{.lost = true});
    EXPECT_EQ(rig[0].telemetry, Telemetry{});
    EXPECT_EQ(rig[0].facts, facts);
  }
}

TEST(DcmiTelemetry, AnOldLibraryLeavesThemUnknown) {
  Rig rig(one_chip("910B4") +
          "drivers: {missing_symbols: [dcmi_get_device_frequency, dcmi_get_device_ecc_info, "
          "dcmi_get_device_errorcode_v2]}");
  rig.tick(0s);
  EXPECT_EQ(rig[0].telemetry, (Telemetry{.memory_clock_mhz = 1600,
                                         .memory_temperature_celsius = 47,
                                         .memory_busy_ratio = 0.25,
                                         .memory_free_bytes = 29 * kGiB}));
  EXPECT_FALSE(rig[0].facts.max_sm_clock_mhz);
  EXPECT_EQ(rig.dcmi().errors, 0);
}

TEST(DcmiTelemetry, TakesTheRestFromSysfs) {
  const AmdTree tree;
  tree.add_pci_device("pci0000:c0/0000:c0:01.0", "0000:c1:00.0",
                      {{"numa_node", "0"}, {"local_cpulist", "0-23"}, {"current_link_width", "16"}});
  tree.add_pci_device("pci0000:40/0000:40:01.0", "0000:41:00.0", {{"numa_node", "2"}});
  const test::Scratch scratch;
  const ManualClock clock(to_instant(1'767'225'600));
  const sim::Simulation simulation(scratch.write("scenario.yaml", R"(
devices:
  - {vendor: ascend, model: Ascend910, card: 1, bus: 193}
  - {vendor: ascend, model: Ascend910, card: 1, bus: 194}
  - {vendor: ascend, model: Ascend910, card: 2, bus: 65})"),
                                   clock);
  Libraries libraries = simulation.libraries();
  libraries.sys_root = tree.sys();
  Monitor monitor(libraries, clock);
  EXPECT_TRUE(monitor.sample(1min).devices.at(0).warming_up);
  const auto chips = monitor.sample(1min).devices;
  ASSERT_EQ(chips.size(), 3);
  EXPECT_FALSE(chips[0].warming_up);
  EXPECT_EQ(chips[0].facts.cpu_affinity, "0-23");
  EXPECT_EQ(chips[0].telemetry.pcie_width, 16);
  EXPECT_THAT(chips[0].facts.links,
              ElementsAre(Link{chips[1].info.uuid, Path::kBoard}, Link{chips[2].info.uuid, Path::kSystem}));
}

}  // namespace
}  // namespace gauger::devices
