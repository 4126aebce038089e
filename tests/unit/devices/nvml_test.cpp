#include <unistd.h>

#include "rig.h"

namespace gauger::devices {
namespace {

const std::string kOneGpu = R"(
devices:
  - {uuid: GPU-a, model: NVIDIA H100 80GB HBM3, minor: 5, bus: 59, memory: 81559MiB, reserved: 479MiB,
     idle_watts: 70, busy_watts: 670, idle_celsius: 30, busy_celsius: 70}
processes:
  - {device: 0, pid: 11, memory: 1GiB, load: 0.5}
  - {device: 0, pid: 22, memory: 2GiB, load: 0.25, lists: [compute, graphics]}
  - {device: 0, pid: 33, memory: 3GiB, lists: [graphics]}
)";
const ByPid<std::uint64_t> kItsMemory{{11, kGiB}, {22, 2 * kGiB}, {33, 3 * kGiB}};
const Readings kItsReadingsAfter10s{.health = Health::kHealthy,
                                    .memory_total_bytes = 81559 * kMiB,
                                    .memory_used_bytes = 6 * kGiB,
                                    .utilization_ratio = 0.75,
                                    .power_watts = 520,
                                    .energy_millijoules = 5'200'000,
                                    .temperature_celsius = 60,
                                    .throttled = false};

TEST(Nvml, ReadsIdentityReadingsAndProcesses) {
  Rig rig(kOneGpu + "drivers: {nvml_version: 570.1}");
  EXPECT_TRUE(rig.tick(10s).simulated);
  ASSERT_EQ(rig.size(), 1);
  EXPECT_EQ(rig[0].info, (DeviceInfo{.uuid = "GPU-a",
                                     .vendor = "nvidia",
                                     .model = "NVIDIA H100 80GB HBM3",
                                     .minor = 5,
                                     .pci_bus_id = "00000000:3B:00.0"}));
  EXPECT_EQ(rig[0].read_at, 10s);
  EXPECT_EQ(rig[0].readings, kItsReadingsAfter10s);
  EXPECT_EQ(memory_by_pid(rig[0]), kItsMemory);
  EXPECT_EQ(utilization_by_pid(rig[0]), (ByPid<double>{{11, 0.5}, {22, 0.25}, {33, 0}}));
  EXPECT_EQ(rig.nvml(), (CollectorStatus{"nvml", State::kWorking, "driver 570.1", 0}));
}

TEST(Nvml, MemoryIsTheDriversFigureAndNotASum) {
  Rig rig("{devices: [{memory_used: 7GiB}, {reserved: 479MiB}], processes: [{device: 0, pid: 1, memory: 1GiB}]}");
  rig.tick(0s);
  EXPECT_EQ(rig[0].readings.memory_used_bytes, 8 * kGiB);
  EXPECT_EQ(rig[1].readings.memory_used_bytes, 0);
  EXPECT_TRUE(memory_by_pid(rig[1]).empty());
}

TEST(Nvml, ReadsEveryProcessLayout) {
  for (const char* layout : {"v1", "v2", "r535", "current"}) {
    Rig rig(kOneGpu + "drivers: {process_layout: " + layout + "}");
    rig.tick(0s);
    EXPECT_EQ(memory_by_pid(rig[0]), kItsMemory) << layout;
  }
}

TEST(Nvml, ReadsALongListThatGrowsBetweenCalls) {
  for (const std::string layout : {"v1", "r535", "current"}) {
    Rig rig("{devices: [{}], processes: [{device: 0, user: u, copies: 700, memory: 1MiB}], " +
            ("faults: [{kind: growing_list}], drivers: {process_layout: " + layout + "}}"));
    rig.tick(0s);
    EXPECT_THAT(memory_by_pid(rig[0]),
                testing::AllOf(testing::SizeIs(700), testing::Each(testing::Pair(testing::_, kMiB))));
  }
}

TEST(Nvml, GivesUpOnAListThatNeverFits) {
  Rig rig(kOneGpu + "faults: [{kind: error, code: 7, call: nvmlDeviceGetComputeRunningProcesses}]");
  rig.tick(10s);
  EXPECT_FALSE(rig[0].processes);
  EXPECT_EQ(rig[0].readings, kItsReadingsAfter10s);
}

TEST(Nvml, APartialListIsNoList) {
  Rig rig(kOneGpu + "faults: [{kind: error, code: 999, call: nvmlDeviceGetGraphicsRunningProcesses}]");
  rig.tick(0s);
  EXPECT_FALSE(rig[0].processes);
}

TEST(Nvml, AllOnesIsUnknownMemory) {
  Rig rig(kOneGpu + "faults: [{kind: unknown_memory}]");
  rig.tick(0s);
  EXPECT_EQ(memory_by_pid(rig[0]), (ByPid<std::uint64_t>{{11, {}}, {22, {}}, {33, {}}}));
}

TEST(Nvml, ProcessUtilizationIsUnknownWhereTheDriverHasNone) {
  Rig rig(R"(
devices: [{}, {}, {}]
processes:
  - {device: 0, pid: 1}
  - {device: 1, pid: 2, load: 0.5}
  - {device: 2, pid: 3, load: 0.5, lists: [mps]}
faults: [{kind: unsupported, device: 1, call: nvmlDeviceGetProcessUtilization}])");
  rig.tick(0s);
  EXPECT_EQ(utilization_by_pid(rig[0]), (ByPid<double>{{1, 0}}));
  EXPECT_EQ(utilization_by_pid(rig[1]), (ByPid<double>{{2, {}}}));
  EXPECT_EQ(utilization_by_pid(rig[2]), (ByPid<double>{{3, {}}}));
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(Nvml, FallsBackToAnotherVersionOfACall) {
  for (const std::string call : {"nvmlDeviceGetTemperatureV", "nvmlDeviceGetCurrentClocksEventReasons",
                                 "nvmlDeviceGetComputeRunningProcesses_v3"}) {
    std::vector<std::string> causes{"drivers: {missing_symbols: [" + call + "]}"};
    for (const char* code : {"13", "25", "26"}) {
      causes.push_back("faults: [{kind: error, call: " + call + ", code: " + code + "}]");
    }
    for (const auto& cause : causes) {
      Rig rig(kOneGpu + cause);
      rig.tick(10s);
      EXPECT_EQ(rig[0].readings, kItsReadingsAfter10s) << cause;
      EXPECT_EQ(memory_by_pid(rig[0]), kItsMemory) << cause;
      EXPECT_EQ(rig.nvml().errors, 0) << cause;
    }
  }
}

TEST(Nvml, TheOldMemoryCallCountsTheReserve) {
  Rig rig(kOneGpu + "drivers: {missing_symbols: [nvmlDeviceGetMemoryInfo_v2]}");
  rig.tick(0s);
  EXPECT_EQ(rig[0].readings.memory_used_bytes, 6 * kGiB + 479 * kMiB);
}

TEST(Nvml, AMissingSymbolCostsOnlyItsOwnReading) {
  Rig rig(kOneGpu + R"(
drivers:
  missing_symbols: [nvmlDeviceGetTotalEnergyConsumption, nvmlDeviceGetMemoryInfo, nvmlDeviceGetMemoryInfo_v2,
    nvmlDeviceGetMigMode, nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex, nvmlSystemGetDriverVersion,
    nvmlDeviceGetMPSComputeRunningProcesses, nvmlDeviceGetMPSComputeRunningProcesses_v2,
    nvmlDeviceGetMPSComputeRunningProcesses_v3])");
  rig.tick(10s);
  Readings expected = kItsReadingsAfter10s;
  expected.energy_millijoules = expected.memory_total_bytes = expected.memory_used_bytes = std::nullopt;
  EXPECT_EQ(rig[0].readings, expected);
  EXPECT_FALSE(rig[0].info.minor);
  EXPECT_FALSE(rig[0].info.unified_memory);
  EXPECT_EQ(memory_by_pid(rig[0]), kItsMemory);
  EXPECT_EQ(rig.nvml(), (CollectorStatus{"nvml", State::kWorking, "driver of unknown version", 0}));
}

TEST(Nvml, AFailedCallIsAbsentAndCountedUnlessItIsOrdinary) {
  for (const auto& [code, errors] : std::map<int, int>{{3, 0}, {4, 0}, {21, 0}, {27, 1}, {28, 1}, {999, 1}}) {
    Rig rig(kOneGpu + "faults: [{kind: error, call: nvmlDeviceGetPowerUsage, code: " + std::to_string(code) + "}]");
    rig.tick(10s);
    Readings expected = kItsReadingsAfter10s;
    expected.power_watts.reset();
    EXPECT_EQ(rig[0].readings, expected) << code;
    EXPECT_EQ(rig.nvml().errors, errors) << code;
  }
}

TEST(Nvml, PassesOnThrottlingAndAnEnergyCounterThatStartsAgain) {
  Rig rig("{devices: [{idle_watts: 100}], faults: [{kind: throttled, from: 8s}, {kind: energy_reset, from: 8s}]}");
  rig.tick(5s);
  EXPECT_EQ(rig[0].readings.throttled, false);
  EXPECT_EQ(rig[0].readings.energy_millijoules, 500'000);
  rig.tick(10s);
  EXPECT_EQ(rig[0].readings.throttled, true);
  EXPECT_EQ(rig[0].readings.energy_millijoules, 200'000);
}

TEST(Nvml, UnifiedMemoryIsTheHostsAndItsUseIsTheProcesses) {
  Rig rig(R"(
devices:
  - {model: NVIDIA Thor, unified: true}
  - {model: NVIDIA GB10, unified: true, memory_used: 30GiB}
processes:
  - {device: 0, pid: 1, memory: 1GiB}
  - {device: 0, pid: 2, memory: 2GiB}
  - {device: 1, pid: 3, memory: 3GiB}
faults:
  - {kind: host_memory, device: 1}
  - {kind: error, code: 999, call: nvmlDeviceGetMemoryInfo, from: 1s, until: 2s}
  - {kind: unknown_memory, from: 2s})");
  const std::uint64_t host_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  for (const Duration time : {0s, 1s, 2s}) {
    ASSERT_EQ(rig.tick(time).devices.size(), 2);
    for (const auto* gpu : {&rig[0], &rig[1]}) {
      EXPECT_TRUE(gpu->info.unified_memory);
      EXPECT_EQ(gpu->readings.memory_total_bytes, host_bytes);
      EXPECT_EQ(gpu->readings.memory_used_bytes, time < 2s ? std::optional(3 * kGiB) : std::nullopt);
    }
  }
}

}  // namespace
}  // namespace gauger::devices
