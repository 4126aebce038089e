// Telemetry, facts and symptoms, on the tick and off it.
#include <unistd.h>

#include "rig.h"

namespace gauger::devices {
namespace {

using Figures = std::map<std::string_view, double>;

Figures known_in(const Telemetry& telemetry) {
  Figures figures;
  for (const auto& [name, member] : kTelemetryFigures) {
    if (telemetry.*member) figures.emplace(name, *(telemetry.*member));
  }
  return figures;
}

std::string counters_of(const Figures& figures) {
  std::ostringstream text;
  text.precision(15);
  for (const auto& [name, value] : figures) text << (text.tellp() == 0 ? "{" : ", ") << name << ": " << value;
  return text.str() + "}";
}

// No two counts are alike, so that one which is taken for another shows.
const Figures kOfBlackwell{{"sm_clock_mhz", 1101},
                           {"memory_clock_mhz", 1102},
                           {"video_clock_mhz", 1103},
                           {"performance_state", 5},
                           {"clock_event_reasons", 0x14},
                           {"memory_temperature_celsius", 61},
                           {"fan_ratio", 0.41},
                           {"power_limit_watts", 450.5},
                           {"vgpu_licensed", 1},
                           {"memory_busy_ratio", 0.21},
                           {"encoder_ratio", 0.22},
                           {"decoder_ratio", 0.23},
                           {"graphics_active_ratio", 0.31},
                           {"sm_active_ratio", 0.32},
                           {"sm_occupancy_ratio", 0.33},
                           {"tensor_active_ratio", 0.34},
                           {"dram_active_ratio", 0.35},
                           {"fp64_active_ratio", 0.36},
                           {"fp32_active_ratio", 0.37},
                           {"fp16_active_ratio", 0.38},
                           {"nvlink_rx_bytes_per_second", 3e9},
                           {"nvlink_tx_bytes_per_second", 4e9},
                           {"bar1_used_bytes", 7 << 20},
                           {"ecc_single_volatile", 11},
                           {"ecc_double_volatile", 12},
                           {"ecc_single_lifetime", 13},
                           {"ecc_double_lifetime", 14},
                           {"remapped_rows_correctable", 15},
                           {"remapped_rows_uncorrectable", 16},
                           {"remap_pending", 1},
                           {"remap_failed", 0},
                           {"memory_unrepairable", 1},
                           {"pcie_generation", 3},
                           {"pcie_width", 8},
                           {"pcie_replays", 17},
                           {"pcie_rx_bytes_per_second", 5e9},
                           {"pcie_tx_bytes_per_second", 6e9},
                           {"nvlink_bytes_per_second", 9 << 20},
                           {"nvlinks_down", 2},
                           {"nvlink5_errors", 18},
                           {"nvlink_recoveries_done", 19},
                           {"nvlink_recoveries_failed", 20},
                           {"nvlink_effective_bit_error_rate", 3e-12},
                           {"nvlink_symbol_bit_error_rate", 15e-255},
                           {"power_violation_nanoseconds", 5e12},
                           {"thermal_violation_nanoseconds", 22},
                           {"sync_boost_violation_nanoseconds", 23},
                           {"board_limit_violation_nanoseconds", 24},
                           {"low_utilization_violation_nanoseconds", 25},
                           {"reliability_violation_nanoseconds", 26},
                           {"recovery_action", 4}};
const Figures kOfVolta{{"retired_pages_single", 30},
                       {"retired_pages_double", 17},
                       {"retired_pages_double_past_week", 2},
                       {"retirement_pending", 1},
                       {"nvlink_flit_crc_errors", 31},
                       {"nvlink_data_crc_errors", 32},
                       {"nvlink_replay_errors", 33},
                       {"nvlink_recovery_errors", 34},
                       {"pcie_rx_bytes_per_second", 35 << 10},
                       {"pcie_tx_bytes_per_second", 36 << 10},
                       {"vgpu_licensed", 0}};

TEST(NvmlTelemetry, EveryFigureIsRead) {
  Rig rig(
      "devices:\n- {architecture: blackwell, gpm: true, nvswitch_links: 18, memory: 8GiB, reserved: 1GiB, "
      "memory_used: 2GiB, counters: " +
      counters_of(kOfBlackwell) + "}\n" +
      "- {architecture: volta, nvswitch_links: 6, counters: " + counters_of(kOfVolta) + "}");
  rig.warm_up();
  std::vector<Figures> expected{kOfBlackwell, kOfVolta};
  expected[0].insert({{"memory_free_bytes", 5 * kGiB}, {"memory_reserved_bytes", kGiB}});
  for (std::size_t gpu = 0; gpu < expected.size(); ++gpu) {
    Figures read = known_in(rig[gpu].telemetry);
    for (const auto& [name, value] : expected[gpu]) {
      EXPECT_THAT(read, testing::Contains(testing::Pair(name, testing::DoubleNear(value, value * 1e-9))));
    }
  }
  for (const auto& [name, member] : kTelemetryFigures)
    EXPECT_TRUE(expected[0].contains(name) || kOfVolta.contains(name));
  EXPECT_EQ(rig[0].telemetry.nvlink_symbol_bit_error_rate, 15e-255) << "exactly, as the health rule's limit is this";
  EXPECT_FALSE(rig[0].telemetry.retired_pages_double_past_week);
  EXPECT_FALSE(rig[1].telemetry.sm_active_ratio || rig[1].telemetry.remap_failed || rig[1].telemetry.fan_ratio);
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(NvmlTelemetry, FactsAreReadAndOutlastTheGpu) {
  Rig rig(R"(
drivers: {nvml_version: 570.1}
devices:
  - {model: NVIDIA H100, serial: "165", vbios: 96.00.74, inforom: G520.0200, memory: 80GiB, power_limit: 700,
     pcie_generation: 5, pcie_width: 8, numa: 3, cpus: "0-11,63-64,300", counters: {pcie_width: 4}}
faults: [{kind: lost, from: 2s}])");
  EXPECT_TRUE(rig.tick(0s).devices.at(0).warming_up);
  rig.warm_up();
  Facts expected{.driver_version = "570.1",
                 .brand = "NVIDIA",
                 .architecture = "hopper",
                 .serial = "165",
                 .vbios_version = "96.00.74",
                 .inforom_version = "G520.0200",
                 .bar1_total_bytes = 128 * kGiB,
                 .max_sm_clock_mhz = 1980,
                 .max_memory_clock_mhz = 2619,
                 .default_power_limit_watts = 700,
                 .pcie_max_generation = 5,
                 .pcie_max_width = 8,
                 .cpu_affinity = "0-11,63-64,300",
                 .numa_node = 3,
                 .reports_xids = true};
  EXPECT_EQ(rig[0].facts, expected);
  EXPECT_EQ(rig[0].symptoms, Symptoms{});

  rig.tick(1h);
  expected.reports_xids = rig[0].facts.reports_xids;
  EXPECT_EQ(rig[0].facts, expected);
  EXPECT_EQ(rig[0].symptoms, Symptoms{.lost = true});
  EXPECT_EQ(rig[0].telemetry, Telemetry{});
  EXPECT_EQ(rig[0].unmeasured_because, "the GPU is lost");
  EXPECT_FALSE(rig[0].warming_up);
}

TEST(NvmlTelemetry, FaultsBecomeSymptoms) {
  using enum Symptoms::Fabric;
  const std::vector<std::pair<std::string, Symptoms>> cases{
      {"reset_required", {.reset_required = true, .power_unreadable = true}},
      {"inforom_corrupt", {.inforom_corrupt = true}},
      {"error, code: 14, call: nvmlDeviceGetFieldValues", {.inforom_corrupt = true}},
      {"error, code: 999, call: nvmlDeviceGetPowerUsage", {.power_unreadable = true}},
      {"unsupported, call: nvmlDeviceGetPowerUsage", {}},
      {"fabric, state: not_started", {.fabric = kNotStarted}},
      {"fabric, state: starting", {.fabric = kStarting}},
      {"fabric, state: failed", {.fabric = kFailed}},
      {"fabric, problems: [route_unhealthy, incorrect_configuration]",
       {.fabric = kReady, .fabric_faults = {"route unhealthy", "incorrect configuration"}}},
      {"fabric, problems: [degraded_bandwidth, route_recovery, access_timeout_recovery]",
       {.fabric = kReady,
        .fabric_faults = {"bandwidth degraded", "route recovery in progress", "access timeout recovery in progress"}}}};
  std::string devices = "devices:\n";
  std::string faults = "faults:\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    devices += "- {}\n";
    faults += "- {device: " + std::to_string(i) + ", kind: " + cases[i].first + "}\n";
  }
  Rig rig(devices + faults);
  rig.warm_up();
  for (std::size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(rig[i].symptoms, cases[i].second) << cases[i].first;
  EXPECT_EQ(rig[1].readings.health, Health::kHealthy) << "the health rules judge what is found off the tick";
}

TEST(NvmlTelemetry, AnOlderDriverStillGivesItsFabricAndSwitchLinks) {
  Rig rig(R"(
drivers: {missing_symbols: [nvmlDeviceGetGpuFabricInfoV, nvmlDeviceGetNvLinkRemoteDeviceType]}
devices: [{architecture: hopper, nvswitch_links: 18}, {architecture: hopper, nvswitch_links: 12}])");
  rig.warm_up();
  EXPECT_EQ(rig[0].symptoms.fabric, Symptoms::Fabric::kReady);
  EXPECT_EQ(rig[0].facts.links.at(0).direct_links, 12);
}

TEST(NvmlTelemetry, WithoutAnyOfTheNewerCallsTheBooksReadingsRemain) {
  Rig rig(R"(
devices: [{load: 0.5, gpm: true, nvlinks: {1: 2}}, {}]
drivers:
  missing_symbols: [nvmlDeviceGetFieldValues, nvmlDeviceGetClockInfo, nvmlDeviceGetPerformanceState,
    nvmlDeviceGetFanSpeed, nvmlDeviceGetEnforcedPowerLimit, nvmlDeviceGetEncoderUtilization,
    nvmlDeviceGetDecoderUtilization, nvmlDeviceGetBAR1MemoryInfo, nvmlDeviceGetCurrPcieLinkGeneration,
    nvmlDeviceGetCurrPcieLinkWidth, nvmlDeviceGetPcieThroughput, nvmlDeviceGetBrand, nvmlDeviceGetArchitecture,
    nvmlDeviceGetSerial, nvmlDeviceGetVbiosVersion, nvmlDeviceGetInforomImageVersion, nvmlDeviceGetMaxClockInfo,
    nvmlDeviceGetPowerManagementDefaultLimit, nvmlDeviceGetMaxPcieLinkGeneration, nvmlDeviceGetMaxPcieLinkWidth,
    nvmlDeviceGetCpuAffinity, nvmlDeviceGetMemoryAffinity, nvmlDeviceGetTopologyCommonAncestor,
    nvmlDeviceGetNvLinkState, nvmlDeviceGetGridLicensableFeatures_v4, nvmlDeviceGetUnrepairableMemoryFlag_v1,
    nvmlDeviceValidateInforom, nvmlEventSetWait_v2, nvmlGpmSampleGet])");
  rig.warm_up();
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.5);
  EXPECT_THAT(known_in(rig[0].telemetry),
              ElementsAre(testing::Key("clock_event_reasons"), testing::Key("memory_busy_ratio"),
                          testing::Key("memory_free_bytes"), testing::Key("memory_reserved_bytes")));
  EXPECT_EQ(rig[0].facts, (Facts{.driver_version = rig[0].facts.driver_version, .links = {{rig[1].info.uuid}}}));
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(NvmlTelemetry, AllOnesIsUnknown) {
  Rig rig("devices: [{counters: {sm_clock_mhz: 4294967295, pcie_replays: 4294967295, performance_state: 32}}]");
  const Telemetry& telemetry = rig.tick(0s).devices.at(0).telemetry;
  EXPECT_FALSE(telemetry.sm_clock_mhz || telemetry.pcie_replays || telemetry.performance_state);
  EXPECT_TRUE(telemetry.memory_clock_mhz && telemetry.ecc_single_volatile);
}

TEST(NvmlTelemetry, WhatIsNotSupportedIsAskedForEverMoreSeldom) {
  Rig rig("{devices: [{}], faults: [{kind: unsupported, call: nvmlDeviceGetEnforcedPowerLimit, until: 11s}]}");
  for (const Duration time : {0s, 10s, 11s, 49s})
    EXPECT_FALSE(rig.tick(time).devices.at(0).telemetry.power_limit_watts);
  EXPECT_TRUE(rig.tick(50s).devices.at(0).telemetry.power_limit_watts);
}

TEST(NvmlTelemetry, ARateNeedsTwoLooksAndACounterThatHasNotStartedAgain) {
  Rig rig(R"(
devices: [{gpm: true, nvswitch_links: 2, counters: {nvlink_bytes_per_second: 2048000, sm_active_ratio: 0.5}}]
faults: [{kind: energy_reset, from: 1m}])");
  for (const Duration time : {0ms, 100ms}) {
    rig.tick(time);
    EXPECT_TRUE(rig[0].warming_up);
    EXPECT_FALSE(rig[0].telemetry.nvlink_bytes_per_second || rig[0].telemetry.sm_active_ratio);
  }
  rig.await(150ms, [&] { return !rig[0].warming_up; });
  EXPECT_EQ(rig[0].telemetry.nvlink_bytes_per_second, 2048000);
  EXPECT_EQ(rig[0].telemetry.sm_active_ratio, 0.5);
  rig.tick(59s);
  EXPECT_FALSE(rig.tick(61s).devices.at(0).telemetry.nvlink_bytes_per_second);
  EXPECT_EQ(rig.tick(62s).devices.at(0).telemetry.nvlink_bytes_per_second, 2048000);
}

TEST(NvmlTelemetry, AGpmPairThatIsTooCloseWaitsForTheNextTick) {
  Rig rig(R"(
devices: [{gpm: true, load: 0.5}]
faults: [{kind: error, code: 2, call: nvmlGpmMetricsGet, from: 1100ms, until: 1200ms}])");
  rig.warm_up();
  for (const Duration time : {1150ms, 1300ms}) {
    EXPECT_EQ(rig.tick(time).devices.at(0).telemetry.graphics_active_ratio, 0.5);
  }
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(NvmlTelemetry, PcieRatesAreTimedWhereGpmGivesNone) {
  Rig rig("{devices: [{gpm: true, counters: {pcie_rx_bytes_per_second: 4096}}], faults: [{kind: gpm_nan}]}");
  rig.warm_up();
  EXPECT_EQ(rig[0].telemetry.pcie_rx_bytes_per_second, 4096);
  EXPECT_FALSE(rig[0].telemetry.sm_active_ratio);
}

TEST(NvmlTelemetry, ASlowCallThatHangsCostsNoTickAndNoOtherGpu) {
  Rig rig(R"(
devices:
  - {load: 0.5, counters: {pcie_rx_bytes_per_second: {0s: 1024, 5s: 2048}}}
  - {load: 0.5, counters: {pcie_rx_bytes_per_second: {0s: 1024, 5s: 2048}}}
faults: [{kind: hang, device: 0, call: nvmlDeviceGetPcieThroughput, from: 2s, until: 1m}])");
  const auto rate = [&](std::size_t gpu) { return rig[gpu].telemetry.pcie_rx_bytes_per_second; };
  rig.warm_up();
  EXPECT_EQ(rate(0), 1024);
  for (Duration time = 5s; rate(0) || rate(1) != 2048; time += 1s) {
    ASSERT_LT(time, 1min);
    rig.tick(time);
    ASSERT_EQ(rig[0].read_at, time);
    ASSERT_EQ(rig[0].readings.utilization_ratio, 0.5);
    rig.await(time, [&, until = std::chrono::steady_clock::now() + 30ms] {
      return rate(1) == 2048 && std::chrono::steady_clock::now() > until;
    });
  }
  rig.await(1min, [&] { return rate(0).has_value(); });
  EXPECT_EQ(rate(0), 2048);
}

TEST(NvmlTelemetry, ASlowReadingFromBeforeAHungTickIsNotShownAfterIt) {
  Rig rig(R"(
devices: [{counters: {pcie_rx_bytes_per_second: {0s: 1024, 30s: 2048}}}]
faults: [{kind: hang, call: nvmlDeviceGetUUID, from: 2s, until: 1m}])");
  rig.warm_up();
  rig.tick_until(2s, [] { return true; });
  rig.tick_until(1min, [&] { return rig[0].read_at == 1min; });
  EXPECT_NE(rig[0].telemetry.pcie_rx_bytes_per_second, 1024);
}

TEST(NvmlTelemetry, ATotalThatFailsIsNotReplacedByAnotherSum) {
  Rig rig(R"(
devices: [{nvswitch_links: 2, counters: {nvlink_flit_crc_errors: 3, nvlink_data_crc_errors: 4}}]
faults: [{kind: error, code: 999, call: nvmlDeviceGetFieldValues, from: 2s}])");
  rig.warm_up();
  EXPECT_EQ(rig[0].telemetry.nvlink_flit_crc_errors, 3);
  EXPECT_FALSE(rig.tick(2s).devices.at(0).telemetry.nvlink_flit_crc_errors);
}

TEST(NvmlTelemetry, AGpuWhoseSlowCallNeverReturnsStopsWarmingUp) {
  Rig rig("{devices: [{}, {}], faults: [{kind: hang, device: 0, call: nvmlDeviceValidateInforom, until: 1m}]}");
  rig.tick(0s);
  rig.await(1s, [&] { return !rig[1].warming_up && !rig[0].facts.serial.empty() && rig[0].telemetry.vgpu_licensed; });
  EXPECT_TRUE(rig[0].warming_up);
  rig.await(10s, [&] { return !rig[0].warming_up; });
  EXPECT_FALSE(rig[0].symptoms.inforom_corrupt);
  rig.tick(1min);
}

TEST(NvmlTelemetry, TheInforomIsValidatedHourly) {
  Rig rig(
      "{devices: [{counters: {memory_unrepairable: {0s: 0, 59m: 1}}}], faults: [{kind: inforom_corrupt, from: 2s}]}");
  rig.warm_up();
  rig.await(59min, [&, until = std::chrono::steady_clock::now() + 400ms] {
    return rig[0].telemetry.memory_unrepairable == 1 && std::chrono::steady_clock::now() > until;
  });
  EXPECT_FALSE(rig[0].symptoms.inforom_corrupt);
  rig.await(1h, [&] { return rig[0].symptoms.inforom_corrupt; });
}

TEST(NvmlTelemetry, APageRetiredNowCountsForAWeek) {
  Rig rig("devices: [{architecture: volta, counters: {retired_pages_double: {0s: 16, 1m: 18}}}]");
  const auto recent = [&] { return rig[0].telemetry.retired_pages_double_past_week; };
  rig.warm_up();
  EXPECT_EQ(recent(), 0);
  rig.await(1min, [&] { return rig[0].telemetry.retired_pages_double == 18 && recent(); });
  EXPECT_EQ(recent(), 2);
  rig.tick(7 * 24h + 2min);
  EXPECT_EQ(recent(), 0);
}

TEST(NvmlTelemetry, ProcessesAndUnifiedMemory) {
  Rig rig("{devices: [{unified: true}], processes: [{device: 0, pid: 1, load: 0.5}, {device: 0, pid: 2}]}");
  rig.tick(0s);
  EXPECT_GT(rig[0].processes->at(0).memory_busy_ratio, 0);
  EXPECT_LT(rig[0].processes->at(0).memory_busy_ratio, 0.5);
  EXPECT_EQ(rig[0].processes->at(1).memory_busy_ratio, 0);
  EXPECT_GT(rig[0].telemetry.memory_free_bytes, kMiB);
  EXPECT_LT(rig[0].telemetry.memory_free_bytes, ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
}

TEST(NvmlTelemetry, ASliceHasItsOwnActivityOrSaysWhyNot) {
  Rig rig(R"(
devices:
  - {gpm: true, slices: [{profile: 3g.40gb, instance: 1}, {profile: 1c.3g.40gb, instance: 2}]}
  - {slices: [{profile: 3g.40gb}]}
processes: [{device: 0/0, pid: 1, load: 0.5, memory: 1GiB}])");
  rig.tick(0s);
  EXPECT_TRUE(rig[1].warming_up);
  EXPECT_THAT(rig[1].unmeasured_because, HasSubstr("second reading"));
  rig.warm_up();
  EXPECT_THAT(rig[0].unmeasured_because, HasSubstr("MIG mode"));
  EXPECT_EQ(rig[1].unmeasured_because, "");
  EXPECT_EQ(rig[1].telemetry.graphics_active_ratio, 0.5);
  EXPECT_TRUE(rig[1].telemetry.tensor_active_ratio);
  EXPECT_EQ(rig[1].telemetry.memory_free_bytes, 39 * kGiB);
  EXPECT_FALSE(rig[1].telemetry.pcie_rx_bytes_per_second || rig[1].telemetry.sm_clock_mhz);
  EXPECT_THAT(rig[2].unmeasured_because, HasSubstr("shares its GPU instance"));
  EXPECT_THAT(rig[4].unmeasured_because, HasSubstr("needs GPM"));
  EXPECT_EQ(rig.nvml().errors, 0);
}

}  // namespace
}  // namespace gauger::devices
