#include <algorithm>

#include "rig.h"

namespace gauger::devices {
namespace {

const std::string kMixedNode = R"(
devices:
  - {uuid: GPU-a, load: {0s: 0.5, 1m: 0.25}}
  - {uuid: GPU-b}
  - {vendor: ascend}
  - {vendor: ascend}
)";

// Whether the sample has these devices, and they answered at `time`.
auto answered(const Rig& rig, std::vector<std::size_t> places, Duration time) {
  return [&rig, places = std::move(places), time] {
    return std::ranges::all_of(places, [&](std::size_t i) { return i < rig.size() && rig[i].read_at == time; });
  };
}

std::ptrdiff_t count_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

Sample sample_of(const Libraries& libraries) { return Monitor(libraries, system_clock()).sample(60s); }

TEST(Monitor, NoDriverIsANormalState) {
  const Sample sample = sample_of({.nvml = "libnone-such.so.1", .dcmi = ""});
  EXPECT_TRUE(sample.devices.empty());
  EXPECT_FALSE(sample.simulated);
  ASSERT_EQ(sample.collectors.size(), 1);
  EXPECT_EQ(sample.collectors[0].state, State::kAbsent);
  EXPECT_THAT(sample.collectors[0].detail, HasSubstr("LD_LIBRARY_PATH"));
}

TEST(Monitor, ALibraryThatIsBrokenOrAnotherIsAFailure) {
  const test::Scratch scratch;
  const std::string broken = scratch.write("libdcmi.so", "not a library");
  const Sample sample = sample_of({.nvml = "libm.so.6", .dcmi = broken});
  EXPECT_FALSE(sample.simulated);
  EXPECT_EQ(sample.collectors.at(0).state, State::kFailing);
  EXPECT_THAT(sample.collectors.at(0).detail, HasSubstr("lacks the calls"));
  EXPECT_EQ(sample.collectors.at(1).state, State::kFailing);
  EXPECT_THAT(sample.collectors.at(1).detail, HasSubstr(broken));
}

TEST(Monitor, OneGpuHungForGoodCostsThatGpuAndNoNewThread) {
  Rig rig(kMixedNode + "faults: [{kind: hang, device: 0, call: nvmlDeviceGetPowerUsage, from: 1s}]");
  const Readings last = rig.tick(0s).devices.at(0).readings;
  const auto threads = count_threads();
  rig.tick_until(1s, answered(rig, {1, 2, 3}, 1s));
  EXPECT_EQ(rig.nvml().state, State::kWorking);
  // From here on the stuck call is not waited for, or each of these would take a minute.
  for (Duration time = 2s; time <= 50s; time += 1s) {
    rig.tick(time);
    ASSERT_TRUE(answered(rig, {0}, 0s)() && answered(rig, {1, 2, 3}, time)());
  }
  EXPECT_EQ(rig[0].readings, last);
  EXPECT_LE(count_threads(), threads);
  EXPECT_EQ(rig.nvml().state, State::kFailing);
  EXPECT_THAT(rig.nvml().detail, HasSubstr("hung on device 0;"));
  EXPECT_EQ(rig.dcmi().state, State::kWorking);
}

TEST(Monitor, OneChipHungForGoodCostsItsVendor) {
  Rig rig(kMixedNode + "faults: [{kind: hang, device: 2, from: 1s}]");
  rig.tick(0s);
  rig.tick_until(1s, answered(rig, {0, 1}, 1s));
  rig.tick(20s);
  EXPECT_TRUE(answered(rig, {0, 1}, 20s)());
  EXPECT_TRUE(answered(rig, {2, 3}, 0s)());
  EXPECT_EQ(rig.nvml().state, State::kWorking);
  EXPECT_THAT(rig.dcmi().detail, HasSubstr("hung"));
}

TEST(Monitor, AGpuThatNeverAnswersIsListedAsFarAsItIsKnown) {
  const std::map<std::string, std::string> names{{"nvmlDeviceGetHandle", "unidentified-nvidia-0"},
                                                 {"nvmlDeviceGetPowerUsage", "GPU-a"}};
  for (const auto& [call, uuid] : names) {
    Rig rig(std::string(kMixedNode).append("faults: [{kind: hang, device: 0, call: ").append(call).append("}]"));
    rig.tick_until(0s, [&] { return rig.size() >= 3; });
    rig.tick_until(10s, [&, &awaited = uuid] { return rig.size() == 4 && rig[0].info.uuid == awaited; });
    EXPECT_FALSE(rig[0].read_at);
    EXPECT_EQ(rig[0].readings, Readings{});
  }
}

TEST(Monitor, ADriverThatHangsAtItsStartLeavesTheOtherVendor) {
  Rig rig(kMixedNode + "faults: [{kind: hang, call: nvmlInit}]");
  rig.tick_until(0s, answered(rig, {0, 1}, 0s));
  EXPECT_EQ(rig.tick(10s).devices.size(), 2);
  EXPECT_EQ(rig[0].info.vendor, "ascend");
  EXPECT_THAT(rig.nvml().detail, HasSubstr("hung"));
}

TEST(Monitor, WhatWasReadBeforeAHangDoesNotPassForNew) {
  // The second hang keeps the next reading from replacing the late one before we have seen it.
  Rig rig(kMixedNode + R"(
faults:
  - {kind: hang, device: 0, call: nvmlDeviceGetPowerUsage, from: 1s, until: 2m}
  - {kind: hang, device: 0, call: nvmlDeviceGetUUID, from: 2m, until: 3m})");
  rig.tick(0s);
  rig.tick_until(1s, answered(rig, {1, 2, 3}, 1s));
  rig.tick_until(2min, [&] { return rig[0].read_at != 0s; });
  EXPECT_EQ(rig[0].read_at, 1s);
  rig.tick_until(3min, answered(rig, {0}, 3min));
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.25);
  EXPECT_EQ(rig.nvml().state, State::kWorking);
}

TEST(Monitor, FollowsAScenarioThatIsReplaced) {
  Rig rig("devices: [{uuid: GPU-a}]");
  rig.tick(0s);
  rig.replace_scenario("devices: [{uuid: GPU-a}, {uuid: GPU-b}]");
  rig.tick(1s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b"));

  rig.replace_scenario("devices: 3");
  testing::internal::CaptureStderr();
  rig.tick(2s);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("scenario.yaml:1: devices must be a list"));
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b"));
}

}  // namespace
}  // namespace gauger::devices
