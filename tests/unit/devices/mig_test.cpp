#include "rig.h"

namespace gauger::devices {
namespace {

std::string two_slices(const std::string& gpm) {
  return R"(
processes:
  - {device: MIG-1, pid: 11, memory: 1GiB, load: {0s: 1, 2m: 0.5}}
  - {device: MIG-2, pid: 22, memory: 2GiB, load: 0.25}
devices:
  - uuid: GPU-a
    minor: 3
    slices: [{uuid: MIG-1, profile: 3g.40gb, instance: 2}, {uuid: MIG-2, profile: 1g.10gb+me, instance: 9}]
    gpm: )" +
         gpm + "\n";
}

TEST(Mig, SlicesFollowTheirParentWithTheirOwnMemoryAndProcesses) {
  Rig rig(two_slices("false"));
  rig.tick(0s);
  ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "MIG-1", "MIG-2"));
  DeviceInfo expected = rig[0].info;
  expected.uuid = "MIG-1";
  expected.parent_uuid = "GPU-a";
  expected.fraction = 428'571;
  expected.profile = "3g.40gb";
  expected.instance = 2;
  EXPECT_EQ(rig[1].info, expected);
  EXPECT_EQ(rig[2].info.fraction, 142'857);
  EXPECT_EQ(rig[2].info.profile, "1g.10gb+me");

  EXPECT_EQ(rig[0].readings.memory_used_bytes, 3 * kGiB);
  EXPECT_TRUE(rig[0].readings.power_watts);
  EXPECT_EQ(rig[1].readings,
            (Readings{.health = Health::kHealthy, .memory_total_bytes = 40 * kGiB, .memory_used_bytes = kGiB}));
  EXPECT_TRUE(memory_by_pid(rig[0]).empty());
  EXPECT_EQ(memory_by_pid(rig[1]), (ByPid<std::uint64_t>{{11, kGiB}}));
  EXPECT_EQ(utilization_by_pid(rig[2]), (ByPid<double>{{22, {}}}));
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(Mig, WithoutGpmUtilizationIsUnknownAndNotZero) {
  for (const auto& scenario : {two_slices("false"), two_slices("true") + "faults: [{kind: gpm_nan}]",
                               two_slices("true") + "drivers: {missing_symbols: [nvmlGpmSampleAlloc]}"}) {
    Rig rig(scenario);
    rig.tick(0s);
    ASSERT_EQ(rig.tick(1s).devices.size(), 3);
    for (std::size_t i = 0; i < 3; ++i) EXPECT_FALSE(rig[i].readings.utilization_ratio) << scenario;
  }
}

TEST(Mig, GpmGivesTheMeanSinceTheTickBefore) {
  Rig rig(two_slices("true"));
  rig.tick(0s);
  EXPECT_FALSE(rig[1].readings.utilization_ratio);
  // All but the first of these come too soon for a new pair of samples.
  for (const Duration time : {Duration{4min}, 4min + 50ms, 4min + 110ms}) {
    rig.tick(time);
    EXPECT_EQ(rig[1].readings.utilization_ratio, 0.75);
    EXPECT_EQ(rig[2].readings.utilization_ratio, 0.25);
  }
  rig.tick(5min);
  EXPECT_EQ(rig[1].readings.utilization_ratio, 0.5);
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(Mig, GpmSaysNothingOfComputeInstancesThatShareAGpuInstance) {
  Rig rig(R"(
devices:
  - {gpm: true, slices: [{profile: 1c.3g.40gb, instance: 1}, {profile: 2c.3g.40gb, instance: 1}]}
processes: [{device: 0/0, pid: 1, load: 0.9}])");
  rig.tick(0s);
  rig.tick(1s);
  EXPECT_EQ(rig[1].info.fraction, 142'857);
  EXPECT_EQ(rig[2].info.fraction, 285'714);
  EXPECT_FALSE(rig[1].readings.utilization_ratio);
  EXPECT_FALSE(rig[2].readings.utilization_ratio);
}

TEST(Mig, AFractionCountsTheGpusOwnSlices) {
  Rig rig("devices: [{model: NVIDIA A30, units: 4, memory: 24GiB, slices: [{profile: 2g.12gb}]}]");
  EXPECT_EQ(rig.tick(0s).devices.at(1).info.fraction, kWhole / 2);
}

TEST(Mig, FollowsRepartitioning) {
  Rig rig(R"(
devices:
  - uuid: GPU-a
    gpm: true
    load: 0.5
    slices:
      - {uuid: MIG-big, profile: 7g.80gb, instance: 1, from: 1s, until: 3s}
      - {uuid: MIG-left, profile: 4g.40gb, instance: 1, from: 3s, until: 4s}
      - {uuid: MIG-right, profile: 3g.40gb, instance: 2, from: 3s, until: 4s}
processes: [{device: MIG-big, pid: 1, load: 1}])");
  rig.tick(0s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a"));
  rig.tick(1s);
  rig.tick(2s);
  ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "MIG-big"));
  EXPECT_EQ(rig[1].readings.utilization_ratio, 1);
  rig.tick(3s);
  ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "MIG-left", "MIG-right"));
  EXPECT_FALSE(rig[1].readings.utilization_ratio) << "it has the instance id of MIG-big, and none of its history";
  rig.tick(4s);
  EXPECT_THAT(rig.uuids(), ElementsAre("GPU-a"));
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.5);
}

TEST(Mig, SlicesStayListedThroughAFault) {
  Rig rig(two_slices("true") + R"(
faults:
  - {kind: error, code: 999, call: nvmlDeviceGetMigDeviceHandleByIndex, from: 1s, until: 2s}
  - {kind: lost, from: 2s})");
  rig.tick(0s);
  for (const auto& [time, health] : std::map<Duration, Health>{{1s, Health::kHealthy}, {2s, Health::kFailure}}) {
    rig.tick(time);
    ASSERT_THAT(rig.uuids(), ElementsAre("GPU-a", "MIG-1", "MIG-2"));
    EXPECT_EQ(rig[1].readings, Readings{.health = health});
    EXPECT_FALSE(rig[1].processes);
  }
}

TEST(Mig, WithoutPrivilegesSlicesAreStillRead) {
  Rig rig(two_slices("false") + "faults: [{kind: unprivileged}]");
  rig.tick(0s);
  EXPECT_FALSE(rig[0].readings.memory_used_bytes);
  EXPECT_FALSE(rig[0].info.unified_memory);
  EXPECT_EQ(rig[2].readings.memory_used_bytes, 2 * kGiB);
  EXPECT_EQ(memory_by_pid(rig[2]), (ByPid<std::uint64_t>{{22, 2 * kGiB}}));
  EXPECT_EQ(rig.nvml().errors, 0);
}

}  // namespace
}  // namespace gauger::devices
