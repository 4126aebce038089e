// GPUs that come, go and fail, and a driver that does.
#include "rig.h"

namespace gauger::devices {
namespace {

const std::string kTwoGpus = "devices: [{uuid: GPU-a, load: 0.5}, {uuid: GPU-b, load: 0.25}]\n";

TEST(NvmlFleet, FollowsEachGpuWhileIndexesShift) {
  Rig rig(R"(
devices:
  - {uuid: GPU-a, load: 0.1, from: 10s, until: 20s, period: 20s}
  - {uuid: GPU-b, load: 0.2}
  - {uuid: GPU-c, load: 0.3, until: 40s})");
  const std::map<std::string, double> loads{{"GPU-a", 0.1}, {"GPU-b", 0.2}, {"GPU-c", 0.3}};
  const std::map<Duration, std::vector<std::string>> expected{{0s, {"GPU-b", "GPU-c"}},
                                                              {10s, {"GPU-a", "GPU-b", "GPU-c"}},
                                                              {20s, {"GPU-b", "GPU-c"}},
                                                              {30s, {"GPU-a", "GPU-b", "GPU-c"}},
                                                              {40s, {"GPU-b"}}};
  for (const auto& [time, uuids] : expected) {
    // A GPU that takes another's index is found at the second tick.
    rig.tick(time);
    EXPECT_THAT(rig.uuids(), testing::IsSubsetOf(uuids));
    rig.tick(time + 1s);
    ASSERT_EQ(rig.uuids(), uuids);
    for (std::size_t i = 0; i < rig.size(); ++i) {
      EXPECT_EQ(rig[i].info.index, i);
      EXPECT_EQ(rig[i].readings.utilization_ratio, loads.at(uuids[i]));
    }
  }
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(NvmlFleet, ALostGpuStaysListedAsFailedAndComesBack) {
  Rig rig(kTwoGpus + "faults: [{kind: lost, device: 0, from: 1s, until: 2s}]");
  const DeviceInfo known = rig.tick(0s).devices.at(0).info;
  rig.tick(1s);
  EXPECT_EQ(rig[0].info, known);
  EXPECT_EQ(rig[0].readings, Readings{.health = Health::kFailure});
  EXPECT_FALSE(rig[0].processes);
  EXPECT_EQ(rig[1].readings.utilization_ratio, 0.25);
  EXPECT_EQ(rig.nvml().errors, 1);
  rig.tick(2s);
  EXPECT_EQ(rig[0].readings.health, Health::kHealthy);
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.5);
}

TEST(NvmlFleet, AGpuLostInMidReadingKeepsNoneOfIt) {
  Rig rig(kTwoGpus + "faults: [{kind: lost, device: 0, call: nvmlDeviceGetUtilizationRates}]");
  rig.tick(0s);
  EXPECT_EQ(rig[0].readings, Readings{.health = Health::kFailure});
}

TEST(NvmlFleet, AGpuLostFromTheStartIsListedByItsIndex) {
  Rig rig(kTwoGpus + "faults: [{kind: lost, device: 0, until: 1s}]");
  rig.tick(0s);
  EXPECT_THAT(rig.uuids(), ElementsAre("unidentified-nvidia-0", "GPU-b"));
  EXPECT_EQ(rig[0].readings.health, Health::kFailure);
  rig.tick(1s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b"));
}

TEST(NvmlFleet, APassingErrorNeitherInventsNorDropsAGpu) {
  for (const char* code : {"27", "28", "999"}) {
    Rig rig(kTwoGpus + "faults: [{kind: error, device: 0, until: 1s, period: 2s, code: " + code + "}]");
    rig.tick(0s);
    EXPECT_THAT(rig.uuids(), ElementsAre("GPU-b")) << code;
    rig.tick(1s);
    rig.tick(2s);
    ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b")) << code;
    EXPECT_EQ(rig[0].readings, Readings{}) << code;
    EXPECT_FALSE(rig[0].processes) << code;
  }
}

TEST(NvmlFleet, SkipsAGpuThatIsNotOursAndSaysSo) {
  Rig rig(kTwoGpus + "faults: [{kind: refused, device: 0, until: 5s}]");
  rig.tick(0s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-b"));
  EXPECT_EQ(rig[0].info.index, 1);
  EXPECT_THAT(rig.nvml().detail, HasSubstr("hides 1 device"));
  EXPECT_EQ(rig.nvml().errors, 0);
  rig.tick(10s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b"));
}

TEST(NvmlFleet, ReturnCodesAreHealthFindings) {
  Rig rig(kTwoGpus + R"(
faults:
  - {kind: reset_required, device: 0}
  - {kind: error, code: 14, device: 1, call: nvmlDeviceGetPowerUsage})");
  rig.tick(0s);
  EXPECT_EQ(rig[0].readings.health, Health::kFailure);
  EXPECT_FALSE(rig[0].readings.utilization_ratio);
  EXPECT_EQ(rig[1].readings.health, Health::kWarning);
  EXPECT_EQ(rig[1].readings.utilization_ratio, 0.25);
}

TEST(NvmlFleet, ExplainsADriverThatWillNotStartAndTriesAgain) {
  const std::map<std::string, std::string> cures{{"not_loaded", "modprobe nvidia"},
                                                 {"mismatch", "differ in version"},
                                                 {"error, code: 4", "permissions of /dev/nvidia*"},
                                                 {"error, code: 999", "code 999"}};
  for (const auto& [kind, cure] : cures) {
    Rig rig(std::string(kTwoGpus).append("faults: [{until: 5s, kind: ").append(kind).append("}]"));
    for (const Duration time : {0s, 9s}) {
      EXPECT_TRUE(rig.tick(time).devices.empty());
      EXPECT_EQ(rig.nvml().state, State::kFailing);
      EXPECT_THAT(rig.nvml().detail, HasSubstr(cure));
    }
    EXPECT_EQ(rig.tick(10s).devices.size(), 2);
    EXPECT_EQ(rig.nvml().state, State::kWorking);
  }
}

TEST(NvmlFleet, KeepsItsGpusWhileTheDriverIsAway) {
  Rig rig(kTwoGpus + "faults: [{kind: not_loaded, from: 1s, until: 5s}]");
  rig.tick(0s);
  rig.tick(1s);
  EXPECT_EQ(rig.nvml().state, State::kFailing);
  ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "GPU-b"));
  EXPECT_EQ(rig[0].readings, Readings{});
  rig.tick(11s);
  EXPECT_EQ(rig.nvml().state, State::kWorking);
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.5);
}

TEST(NvmlFleet, ExplainsALibraryThatCannotListGpus) {
  for (const char* symbol :
       {"nvmlInit_v2", "nvmlDeviceGetCount_v2", "nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetUUID"}) {
    Rig rig(kTwoGpus + "drivers: {missing_symbols: [" + symbol + "]}");
    EXPECT_TRUE(rig.tick(0s).devices.empty());
    EXPECT_EQ(rig.nvml().state, State::kFailing) << symbol;
    EXPECT_THAT(rig.nvml().detail, HasSubstr("update the driver")) << symbol;
  }
}

}  // namespace
}  // namespace gauger::devices
