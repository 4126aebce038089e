#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "amd_tree.h"
#include "base/file.h"
#include "devices/amd_sensors.h"
#include "model/model_names.h"
#include "rig.h"

namespace gauger::devices {
namespace {

const std::string kHwmon = "hwmon/hwmon3/";
const Files kRadeon{{"unique_id", "3d2c1b0a99887766"},
                    {"gpu_busy_percent", "75"},
                    {"mem_busy_percent", "20"},
                    {"mem_info_vram_total", "25769803776"},
                    {"mem_info_vram_used", "4294967296"},
                    {"mem_info_vis_vram_total", "268435456"},
                    {"mem_info_vis_vram_used", "1048576"},
                    {"mem_info_gtt_total", "8589934592"},
                    {"mem_info_gtt_used", "1073741824"},
                    {"pcie_replay_count", "3"},
                    {"serial_number", "S123"},
                    {"vbios_version", "113-D7020100-102"},
                    {"pp_dpm_sclk", "S: 19Mhz *\n0: 500Mhz \n1: 2482Mhz "},
                    {"pp_dpm_mclk", "0: 96Mhz *\n1: 1249Mhz "},
                    {"current_link_speed", "8.0 GT/s PCIe"},
                    {"current_link_width", "8"},
                    {"ras/umc_err_count", "ue: 1\nce: 40\nde: 9"},
                    {"ras/gfx_err_count", "ue: 2\nce: 2"},
                    {"ras/xgmi_wafl_err_count", "ue: 100\nce: 100"},
                    {kHwmon + "temp1_label", "edge"},
                    {kHwmon + "temp1_input", "61500"},
                    {kHwmon + "temp1_crit", "100000"},
                    {kHwmon + "temp2_label", "junction"},
                    {kHwmon + "temp2_input", "80000"},
                    {kHwmon + "temp3_label", "mem"},
                    {kHwmon + "temp3_input", "70000"},
                    {kHwmon + "freq1_label", "sclk"},
                    {kHwmon + "freq1_input", "2100000000"},
                    {kHwmon + "freq2_label", "mclk"},
                    {kHwmon + "freq2_input", "1249000000"},
                    {kHwmon + "power1_average", "212500000"},
                    {kHwmon + "power1_cap", "300000000"},
                    {kHwmon + "power1_cap_default", "327000000"},
                    {kHwmon + "pwm1", "51"}};
const Readings kItsReadings{.health = Health::kHealthy,
                            .memory_total_bytes = 24 * kGiB,
                            .memory_used_bytes = 4 * kGiB,
                            .utilization_ratio = 0.75,
                            .power_watts = 212.5,
                            .temperature_celsius = 61.5};

TEST(Amd, IsAbsentUntilACardHasItsDriver) {
  AmdTree tree;
  tree.add_card(0, kRadeon, "i915");
  EXPECT_TRUE(tree.tick(0s).devices.empty());
  EXPECT_EQ(tree.status().name, "amdgpu");
  EXPECT_EQ(tree.status().state, State::kAbsent);
  tree.add_card(1, kRadeon);
  EXPECT_EQ(tree.tick(10s).devices.size(), 1);
}

TEST(Amd, ReadsACard) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  tree.write({{"proc/sys/kernel/osrelease", "6.8.0"}});
  ASSERT_EQ(tree.tick(0s).devices.size(), 1);
  EXPECT_EQ(tree.status(), (CollectorStatus{"amdgpu", State::kWorking, "driver 6.8.0", 0}));
  EXPECT_EQ(tree[0].info, (DeviceInfo{.uuid = "GPU-3d2c1b0a99887766",
                                      .vendor = "amd",
                                      .model = "AMD GPU 744C",
                                      .minor = 128,
                                      .pci_bus_id = "0000:C0:00.0"}));
  EXPECT_EQ(tree[0].readings, kItsReadings);
  EXPECT_EQ(tree[0].telemetry, (Telemetry{.sm_clock_mhz = 2100,
                                          .memory_clock_mhz = 1249,
                                          .memory_temperature_celsius = 70,
                                          .fan_ratio = 0.2,
                                          .power_limit_watts = 300,
                                          .memory_busy_ratio = 0.2,
                                          .memory_free_bytes = 20 * kGiB,
                                          .bar1_used_bytes = kMiB,
                                          .ecc_single_volatile = 42,
                                          .ecc_double_volatile = 3,
                                          .pcie_generation = 3,
                                          .pcie_width = 8,
                                          .pcie_replays = 3}));
  EXPECT_EQ(tree[0].facts, (Facts{.driver_version = "6.8.0",
                                  .brand = "Radeon",
                                  .serial = "S123",
                                  .vbios_version = "113-D7020100-102",
                                  .bar1_total_bytes = 256 * kMiB,
                                  .max_sm_clock_mhz = 2482,
                                  .max_memory_clock_mhz = 1249,
                                  .default_power_limit_watts = 327}));
  tree.set(0, {{kHwmon + "temp1_input", "100000"}});
  EXPECT_EQ(tree.tick(1s).devices.at(0).readings.throttled, true);
}

TEST(Amd, FindsSensorsUnderTheirOtherNames) {
  AmdTree tree;
  tree.add_card(0, {{kHwmon + "temp2_label", "junction"},
                    {kHwmon + "temp2_input", "44000"},
                    {kHwmon + "power1_input", "140000000"}});
  tree.add_card(1, {{kHwmon + "temp1_input", "55000"}, {kHwmon + "fan1_input", "800"}, {kHwmon + "fan1_max", "3200"}});
  tree.tick(0s);
  EXPECT_EQ(tree[0].readings, (Readings{.health = Health::kHealthy, .power_watts = 140, .temperature_celsius = 44}));
  EXPECT_THAT(tree[0].unmeasured_because, HasSubstr("gpu_busy_percent"));
  EXPECT_EQ(tree[1].readings.temperature_celsius, 55);
  EXPECT_EQ(tree[1].telemetry.fan_ratio, 0.25);
}

TEST(Amd, WhatIsMissingGarbledOrFailingIsUnknown) {
  for (const std::string garbage :
       {"", "N/A", "-1", "12 34", "1e3", "99999999999999999999999", "\xff\xfe", "fails", "absent"}) {
    SCOPED_TRACE(garbage);
    AmdTree tree;
    tree.add_card(0, garbage == "absent" ? Files{} : kRadeon);
    for (const auto& [name, text] : kRadeon) {
      if (garbage == "absent" || name.ends_with("_label")) continue;
      garbage == "fails" ? tree.spoil(0, name) : tree.set(0, {{name, garbage}});
    }
    ASSERT_EQ(tree.tick(0s).devices.size(), 1);
    EXPECT_EQ(tree[0].readings, Readings{});
    EXPECT_EQ(tree[0].telemetry, Telemetry{});
    EXPECT_FALSE(tree[0].facts.max_sm_clock_mhz);
    EXPECT_EQ(tree.status().errors > 0, garbage != "absent");
  }
}

TEST(Amd, AnImpossibleTemperatureIsUnknown) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  for (const auto& [name, text] : kRadeon) {
    if (name.find("/temp") != std::string::npos && name.ends_with("_input")) tree.set(0, {{name, "511000"}});
  }
  tree.tick(0s);
  EXPECT_EQ(tree[0].readings.temperature_celsius, std::nullopt);
  EXPECT_EQ(tree[0].telemetry.memory_temperature_celsius, std::nullopt);
}

TEST(Amd, ImpossibleFiguresAndPartialSumsAreUnknown) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  tree.set(0, {{"gpu_busy_percent", "65535"}, {"mem_info_vram_used", "25769803777"}});
  tree.spoil(0, "ras/gfx_err_count");
  tree.tick(0s);
  EXPECT_FALSE(tree[0].readings.utilization_ratio);
  EXPECT_FALSE(tree[0].readings.memory_used_bytes);
  EXPECT_FALSE(tree[0].telemetry.ecc_double_volatile);
  tree.set(0, {{"ras/gfx_err_count", "ue: 5\nce: 0"}});
  EXPECT_EQ(tree.tick(5s).devices.at(0).telemetry.ecc_double_volatile, 6);
}

TEST(Amd, AnApusMemoryIncludesWhatItBorrows) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  tree.set(0, {{kHwmon + "in1_input", "900"}});
  tree.open(10, 3, 0, 1, "drm-memory-vram:\t0 KiB\ndrm-memory-gtt: \t2048 KiB");
  tree.tick(0s);
  EXPECT_EQ(tree[0].readings.memory_total_bytes, 32 * kGiB);
  EXPECT_EQ(tree[0].readings.memory_used_bytes, 5 * kGiB);
  EXPECT_EQ(memory_by_pid(tree[0]), (ByPid<std::uint64_t>{{10, 2 * kMiB}}));
}

TEST(Amd, ASleepingCardIsIdleAndIsNotWoken) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  tree.set(0, {{"power/runtime_status", "suspended"}});
  EXPECT_EQ(tree.tick(0s).devices.at(0).readings, (Readings{.health = Health::kHealthy,
                                                            .memory_total_bytes = 24 * kGiB,
                                                            .memory_used_bytes = 4 * kGiB,
                                                            .utilization_ratio = 0}));
  tree.set(0, {{"power/runtime_status", "active"}});
  EXPECT_EQ(tree.tick(1s).devices.at(0).readings, kItsReadings);
  EXPECT_EQ(tree[0].facts.max_sm_clock_mhz, 2482);
}

TEST(Amd, IsKnownByItsPlaceUnlessItHasAnIdOfItsOwn) {
  AmdTree tree;
  tree.add_card(0, {{"unique_id", "00000000000000ab"}});
  tree.add_card(1);
  tree.add_card(2, {{"unique_id", "0000000000000000"}});
  tree.add_card(3, {{"unique_id", "77"}});
  tree.add_card(4, {{"unique_id", "77"}});
  ASSERT_EQ(tree.tick(0s).devices.size(), 5);
  tree.unbind(4);
  tree.tick(1s);
  tree.tick(2s);
  EXPECT_EQ(tree[0].info.uuid, "GPU-00000000000000ab");
  for (int card = 1; card < 5; ++card) {
    EXPECT_EQ(tree[card].info.uuid, "AMD-744c-" + AmdTree::bus_id(card));
    EXPECT_EQ(tree[card].info.index, card);
  }
}

TEST(Amd, APassingErrorNeverLeadsToAnotherId) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  tree.spoil(0, "unique_id");
  EXPECT_EQ(tree.tick(0s).devices.at(0).info.uuid, "unidentified-amd-0");
  tree.set(0, kRadeon);
  tree.tick(1s);
  ASSERT_EQ(tree.tick(2s).devices.size(), 1);
  EXPECT_EQ(tree[0].info.uuid, "GPU-3d2c1b0a99887766");
}

TEST(Amd, HasANameThatAPriceCanMatch) {
  AmdTree tree;
  tree.write({{"usr/share/libdrm/amdgpu.ids",
               "# ids\n1.0.0\n744C,\tCC,\tAMD Radeon RX 7900 XT\n744C,\tC8,\tAMD Radeon RX 7900 XTX"}});
  tree.add_card(0, {{"device", "0x74a1"}, {"product_name", "Something OAM"}});
  tree.add_card(1, {{"revision", "0xc8"}});
  tree.add_card(2, {{"device", "0x7fff"}, {"product_name", "Instinct MI999"}});
  tree.add_card(3, {{"device", "0x740c"}});
  tree.tick(0s);
  EXPECT_EQ(tree[0].info.model, "AMD Instinct MI300X");
  EXPECT_EQ(tree[1].info.model, "AMD Radeon RX 7900 XTX");
  EXPECT_EQ(tree[2].info.model, "AMD Instinct MI999");
  EXPECT_TRUE(is_alias_of("mi300x", tree[0].info.model));
  EXPECT_TRUE(is_alias_of("mi250", tree[3].info.model));
  EXPECT_FALSE(is_alias_of("mi300a", tree[0].info.model));
}

TEST(Amd, ACardThatGoesIsLostUnlessAnotherDriverHasIt) {
  AmdTree tree;
  for (int card = 0; card < 3; ++card) tree.add_card(card, {{"gpu_busy_percent", "5"}});
  const DeviceInfo known = tree.tick(0s).devices.at(0).info;
  tree.unbind(0);
  tree.spoil(1, "gpu_busy_percent");
  tree.set(1, {{"config", std::string(64, '\xff')}});
  tree.unbind(2, "vfio-pci");
  tree.tick(1s);
  ASSERT_EQ(tree.tick(2s).devices.size(), 2);
  for (int card = 0; card < 2; ++card) {
    EXPECT_EQ(tree[card].readings, Readings{.health = Health::kFailure});
    EXPECT_TRUE(tree[card].symptoms.lost);
  }
  tree.add_card(0, {{"gpu_busy_percent", "5"}});
  EXPECT_EQ(tree.tick(3s).devices.at(0).info, known);
  EXPECT_EQ(tree[0].readings.health, Health::kHealthy);
}

TEST(Amd, ATickNeverWaitsForTheTrafficCount) {
  AmdTree tree;
  tree.add_card(0, kRadeon);
  const auto file = tree.folder(0) / "pcie_bw";
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  EXPECT_EQ(tree.tick(0s).devices.at(0).readings, kItsReadings);
  EXPECT_TRUE(tree[0].warming_up);
  EXPECT_FALSE(tree[0].telemetry.pcie_rx_bytes_per_second);
  ASSERT_EQ(::write(Descriptor(::open(file.c_str(), O_WRONLY)).get(), "100 20 256\n", 11), 11);
  for (int i = 0; i < 6000 && tree.tick(1s).devices.at(0).warming_up; ++i) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(tree[0].telemetry.pcie_rx_bytes_per_second, 25'600);
  EXPECT_EQ(tree[0].telemetry.pcie_tx_bytes_per_second, 5'120);
}

TEST(Amd, ReadsEnergyFromTheTablesThatItKnows) {
  const auto table = [](char version, std::size_t offset) {
    std::string bytes(288, '\0');
    bytes[2] = 1;
    bytes[3] = version;
    bytes[offset + 2] = 3;
    return bytes;
  };
  EXPECT_EQ(amd::parse_energy_millijoules(table(4, 24)), 3000);
  EXPECT_EQ(amd::parse_energy_millijoules(table(5, 88)), 3000);
  EXPECT_FALSE(amd::parse_energy_millijoules(table(3, 24)));
  EXPECT_FALSE(amd::parse_energy_millijoules(table(5, 88).substr(0, 95)));
  EXPECT_FALSE(amd::parse_energy_millijoules(table(4, 24).replace(24, 8, 8, '\xff')));
}

TEST(Amd, KnowsItsPathsAndXgmiLinks) {
  AmdTree tree;
  for (int card = 0; card < 3; ++card) {
    tree.add_card(card, {{"unique_id", std::to_string(card + 1)}});
    tree.add_kfd_node(card + 1, card, 500 + card);
  }
  tree.write({{"sys/class/kfd/kfd/topology/nodes/1/io_links/0/properties", "type 2\nnode_from 1\nnode_to 2"},
              {"sys/class/kfd/kfd/topology/nodes/1/io_links/1/properties", "type 11\nnode_from 1\nnode_to 3"}});
  tree.tick(0s);
  EXPECT_THAT(tree[0].facts.links, ElementsAre(Link{tree[1].info.uuid, Path::kHostBridge, 0},
                                               Link{tree[2].info.uuid, Path::kHostBridge, 1}));
}

}  // namespace
}  // namespace gauger::devices
