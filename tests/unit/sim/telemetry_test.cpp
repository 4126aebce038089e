// The vendors' numbers are spelt out here, as a client has them.
#include <climits>
#include <cmath>
#include <span>

#include "sim/dcmi/api.h"
#include "stand_ins.h"

namespace gauger::sim {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kStart = 1'700'000'000;
constexpr long long kUnsupported = -3;
constexpr long long kSecond = 1'000'000'000;

const std::string kDevices = R"(
devices:
  - {name: hopper, model: NVIDIA H100, gpm: true, load: 0.5, nvswitch_links: 4, upstream: [bridge, one], cpus: "2-3,65",
     counters: {ecc_double_volatile: {0s: 0, 5s: 2, 25s: 3}, fp64_active_ratio: 0.25}}
  - {name: volta, model: Tesla V100, upstream: [bridge, one], nvlinks: {ampere: 2}, board: twin,
     counters: {retired_pages_double: {0s: 2, 5s: 3}, retired_pages_double_past_week: 2, nvlink_replay_errors: 7}}
  - {name: ampere, upstream: [bridge, one, two], board: twin, counters: {remap_failed: true, pcie_width: 8}}
  - {name: blackwell, architecture: blackwell, nvswitch_links: 2, upstream: [bridge],
     counters: {nvlink5_errors: 4, nvlink_effective_bit_error_rate: 2e-9}}
  - {name: cut, model: H100, gpm: true, nvswitch_links: 2, slices: [{name: part, profile: 3g.40gb}]}
  - {name: far, model: NVIDIA GeForce RTX 4090, numa: 1}
  - {name: npu, vendor: ascend, load: 0.8, counters: {ecc_double_volatile: 2}}
processes: [{device: part, pid: 1, load: 0.3}]
faults:
)";
const std::string kFaults = R"(
  - {kind: energy_reset, device: hopper, from: 20s}
  - {kind: throttled, device: hopper, from: 1s, until: 3s, period: 4s}
  - {kind: nvlink_down, device: hopper, from: 5s}
  - {kind: fabric, device: hopper, from: 5s, until: 6s, problems: [route_unhealthy]}
  - {kind: fabric, device: hopper, from: 6s, state: starting}
  - {kind: inforom_corrupt, device: volta}
  - {kind: health, device: npu, level: 2, codes: [0x80E01801, 7]}
)";
enum Index : unsigned { kHopper, kVolta, kAmpere, kBlackwell, kCut, kFar };

struct StandInTelemetry : Playing {
  StandInTelemetry() : Playing(kDevices + kFaults, to_instant(kStart)) {}

  std::vector<unsigned long long> xids_in(nvml::EventSet* set) const {
    std::vector<unsigned long long> xids;
    nvml::EventData event{};
    while (NVML(nvmlEventSetWait_v2)(set, &event, 0) == 0) xids.push_back(event.eventData);
    return xids;
  }
};

TEST_F(StandInTelemetry, EachArchitectureHasItsOwnCounters) {
  EXPECT_EQ(field(kVolta, 30), 2);
  EXPECT_EQ(field(kVolta, 145), kUnsupported);
  EXPECT_EQ(field(kVolta, 52), 7);
  EXPECT_EQ(field(kVolta, 208), kUnsupported);
  EXPECT_EQ(field(kAmpere, 30), kUnsupported);
  EXPECT_EQ(field(kAmpere, 145), 1);
  EXPECT_EQ(field(kBlackwell, 52), kUnsupported);
  EXPECT_EQ(field(kBlackwell, 208, 0), 4);
  EXPECT_EQ(field(kBlackwell, 208, 1), 0);
  EXPECT_EQ(field(kBlackwell, 208, 2), -2);
  EXPECT_EQ(field(kBlackwell, 220), 2 << 8 | 9);
  EXPECT_EQ(field(kBlackwell, 222), 15 << 8 | 255);
  EXPECT_EQ(field(kFar, 52), kUnsupported);
  EXPECT_EQ(field(kFar, 9999), kUnsupported);
}

TEST_F(StandInTelemetry, MigHidesCodecsRowsAndLinks) {
  unsigned percent = 0;
  unsigned period = 0;
  EXPECT_EQ(NVML(nvmlDeviceGetEncoderUtilization)(gpu(kHopper), &percent, &period), 0);
  EXPECT_EQ(NVML(nvmlDeviceGetEncoderUtilization)(gpu(kCut), &percent, &period), 3);
  EXPECT_EQ(field(kCut, 142), kUnsupported);
  EXPECT_EQ(field(kCut, 165), 0);
}

TEST_F(StandInTelemetry, VolatileCountsStartAgainWithTheDriver) {
  clock.advance(10s);
  EXPECT_EQ(field(kHopper, 4), 2);
  EXPECT_EQ(field(kHopper, 75), 5 * kSecond);
  EXPECT_EQ(field(kHopper, 138, UINT_MAX), 100'000'000'000 / 1024);
  clock.advance(10s);
  EXPECT_EQ(field(kHopper, 4), 0);
  EXPECT_EQ(field(kHopper, 6), 2);
  EXPECT_EQ(field(kHopper, 75), 0);
  clock.advance(5s);
  EXPECT_EQ(field(kHopper, 4), 1);
  EXPECT_EQ(field(kHopper, 6), 3);
  EXPECT_EQ(field(kHopper, 75), 2 * kSecond);
}

TEST_F(StandInTelemetry, RetiredPagesHaveTheirTimes) {
  clock.advance(5s);
  const nvml::RetirementCause double_bit{1};
  unsigned count = 0;
  EXPECT_EQ(NVML(nvmlDeviceGetRetiredPages_v2)(gpu(kVolta), double_bit, &count, nullptr, nullptr), 7);
  ASSERT_EQ(count, 3);
  std::vector<unsigned long long> addresses(count);
  std::vector<unsigned long long> times(count);
  ASSERT_EQ(NVML(nvmlDeviceGetRetiredPages_v2)(gpu(kVolta), double_bit, &count, addresses.data(), times.data()), 0);
  EXPECT_EQ(times, (std::vector<unsigned long long>{kStart - 30 * kDay, kStart - kHour, kStart + 5}));
}

TEST_F(StandInTelemetry, GpmGivesMeansOfAGpuOrAnInstance) {
  const auto metrics_of = [&](auto take_sample) {
    const auto request = std::make_unique<nvml::GpmMetricsGet>(
        nvml::GpmMetricsGet{.version = 1, .numMetrics = 3, .metrics = {{1}, {11}, {60}}});
    for (nvml::Counters** sample : {&request->sample1, &request->sample2}) {
      clock.advance(1s);
      NVML(nvmlGpmSampleAlloc)(sample);
      take_sample(*sample);
    }
    std::vector<long> values;
    if (NVML(nvmlGpmMetricsGet)(request.get()) == 0) {
      for (const auto& metric : std::span(request->metrics, 3))
        values.push_back(metric.nvmlReturn == 0 ? std::lround(metric.value) : -metric.nvmlReturn);
    }
    for (nvml::Counters* sample : {request->sample1, request->sample2}) NVML(nvmlGpmSampleFree)(sample);
    return values;
  };
  EXPECT_EQ(metrics_of([&](auto* sample) { NVML(nvmlGpmSampleGet)(gpu(kHopper), sample); }),
            (std::vector<long>{50, 25, 9537}));
  EXPECT_EQ(metrics_of([&](auto* sample) { NVML(nvmlGpmMigSampleGet)(gpu(kCut), 1, sample); }),
            (std::vector<long>{30, 0, -3}));
  EXPECT_TRUE(metrics_of([&](auto* sample) { EXPECT_EQ(NVML(nvmlGpmSampleGet)(gpu(kAmpere), sample), 3); }).empty());
}

TEST_F(StandInTelemetry, PlacesDecideThePathBetweenGpus) {
  const auto level = [&](unsigned one, unsigned other) {
    nvml::TopologyLevel found{-1};
    NVML(nvmlDeviceGetTopologyCommonAncestor)(gpu(one), gpu(other), &found);
    return static_cast<int>(found);
  };
  EXPECT_EQ(level(kVolta, kAmpere), 0);
  for (const auto& [other, expected] :
       {std::pair{kVolta, 10}, {kAmpere, 20}, {kBlackwell, 30}, {kCut, 40}, {kFar, 50}}) {
    EXPECT_EQ(level(kHopper, other), expected);
    EXPECT_EQ(level(other, kHopper), expected);
  }
  std::array<unsigned long, 2> mask{};
  NVML(nvmlDeviceGetCpuAffinity)(gpu(kHopper), 2, mask.data());
  EXPECT_EQ(mask, (std::array{0b1100UL, 0b10UL}));
  nvml::PciInfo peer{};
  EXPECT_EQ(NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2)(gpu(kAmpere), 1, &peer), 0);
  EXPECT_STREQ(peer.busId, "00000000:02:00.0");
  EXPECT_EQ(NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2)(gpu(kAmpere), 2, &peer), 3);
}

TEST_F(StandInTelemetry, LinksAndTheFabricFailOnTime) {
  nvml::GpuFabricInfoV3 fabric{.version = 0x03000028};
  EXPECT_EQ(NVML(nvmlDeviceGetGpuFabricInfoV)(gpu(kAmpere), &fabric), 3);
  NVML(nvmlDeviceGetGpuFabricInfoV)(gpu(kHopper), &fabric);
  EXPECT_EQ(fabric.healthMask, 0b01'10'10'10'10);
  EXPECT_EQ(field(kHopper, 165, 3), 1);
  clock.advance(5s);
  NVML(nvmlDeviceGetGpuFabricInfoV)(gpu(kHopper), &fabric);
  EXPECT_EQ(fabric.healthMask, 0b01'10'01'10'10);
  EXPECT_EQ(static_cast<int>(fabric.state), 3);
  EXPECT_EQ(field(kHopper, 165, 2), 1);
  EXPECT_EQ(field(kHopper, 165, 3), 0);
  clock.advance(1s);
  NVML(nvmlDeviceGetGpuFabricInfoV)(gpu(kHopper), &fabric);
  EXPECT_EQ(static_cast<int>(fabric.state), 2);
}

TEST_F(StandInTelemetry, SlowCallsTakeRealTime) {
  const auto started = std::chrono::steady_clock::now();
  unsigned kilobytes = 0;
  EXPECT_EQ(NVML(nvmlDeviceGetPcieThroughput)(gpu(kHopper), nvml::PcieCounter{1}, &kilobytes), 0);
  EXPECT_EQ(kilobytes, 500 * 1024);
  EXPECT_EQ(NVML(nvmlDeviceValidateInforom)(gpu(kVolta)), 14);
  EXPECT_GE(std::chrono::steady_clock::now() - started, 120ms);
}

TEST_F(StandInTelemetry, AnXidInANewFileComesOnce) {
  nvml::EventSet* set = nullptr;
  const nvml::Handle* watched = gpu(kCut);
  NVML(nvmlEventSetCreate)(&set);
  NVML(nvmlDeviceRegisterEvents)(watched, 0x8, set);
  const std::string burst = "  - {kind: xid, code: 13, count: 2, device: cut, instance: 1}\n";
  replace_scenario(kDevices + burst);
  nvml::EventData event{};
  EXPECT_EQ(NVML(nvmlEventSetWait_v2)(set, &event, 0), 0);
  EXPECT_EQ(event.gpuInstanceId, 1);
  EXPECT_EQ(xids_in(set), std::vector{13ULL});
  replace_scenario(kDevices + "  - {kind: xid, code: 79}\n  - {kind: xid, code: 48, from: 3s}\n" + burst);
  EXPECT_EQ(xids_in(set), std::vector{79ULL});
  replace_scenario(kDevices + burst + burst);
  EXPECT_EQ(xids_in(set), (std::vector{48ULL, 13ULL, 13ULL}));
  clock.advance(1h);
  EXPECT_TRUE(xids_in(set).empty());
  NVML(nvmlEventSetFree)(set);
}

TEST_F(StandInTelemetry, OtherFaultsInANewFileCountFromThen) {
  clock.advance(10s);
  EXPECT_EQ(field(kHopper, 74), 0);
  replace_scenario(kDevices + "  - {kind: power_capped}");
  EXPECT_EQ(field(kHopper, 74), kSecond);
  EXPECT_EQ(field(kHopper, 75), 5 * kSecond);
  unsigned long long reasons = 0;
  NVML(nvmlDeviceGetCurrentClocksEventReasons)(gpu(kHopper), &reasons);
  EXPECT_EQ(reasons, 0x4);
  replace_scenario(kDevices + "  - {kind: energy_reset}");
  EXPECT_EQ(field(kHopper, 4), 0);
  EXPECT_EQ(field(kHopper, 83), 0);
  clock.advance(1s);
  EXPECT_EQ(field(kHopper, 83), 230'000);
}

TEST_F(StandInTelemetry, DcmiGivesCodesAndOnlyTheMemoryThatAChipHas) {
  ASSERT_EQ(DCMI(dcmi_init)(), 0);
  int count = 0;
  std::array<unsigned, 2> codes{};
  EXPECT_EQ(DCMI(dcmi_get_device_errorcode_v2)(0, 0, &count, codes.data(), 1), -8001);
  EXPECT_EQ(DCMI(dcmi_get_device_errorcode_v2)(0, 0, &count, codes.data(), 2), 0);
  EXPECT_EQ(codes, (std::array{0x80E01801U, 7U}));
  dcmi::EccInfo ecc{};
  EXPECT_EQ(DCMI(dcmi_get_device_ecc_info)(0, 0, 0, &ecc), -8255);
  EXPECT_EQ(DCMI(dcmi_get_device_ecc_info)(0, 0, 2, &ecc), 0);
  EXPECT_EQ(ecc.double_bit_error_cnt, 2);
  EXPECT_EQ(ecc.total_double_bit_error_cnt, 2);
  unsigned value = 0;
  EXPECT_EQ(DCMI(dcmi_get_device_frequency)(0, 0, 1, &value), -8255);
  DCMI(dcmi_get_device_frequency)(0, 0, 7, &value);
  EXPECT_EQ(value, 1800);
  DCMI(dcmi_get_device_utilization_rate)(0, 0, 10, &value);
  EXPECT_EQ(value, 40);
}

}  // namespace
}  // namespace gauger::sim
