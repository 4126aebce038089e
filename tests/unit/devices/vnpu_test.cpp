#include "rig.h"

namespace gauger::devices {
namespace {

std::string cut_chip(const std::string& model) {
  return R"(
processes: [{device: half, pid: 11, memory: 1GiB, load: 0.5}]
devices:
  - vendor: ascend
    units: 8
    memory: 24GiB
    slices:
      - {name: half, profile: vir04, instance: 100, until: 10s}
      - {profile: vir02_1c, instance: 101, until: 20s}
      - {profile: vir01, instance: 100, from: 10s, until: 20s}
    model: )" +
         model + "\n";
}

TEST(Vnpu, A310PGivesEachOnesActivity) {
  Rig rig(cut_chip("310P3"));
  ASSERT_EQ(rig.tick(0s).devices.size(), 3);
  EXPECT_EQ(rig[1].info.parent_uuid, rig[0].info.uuid);
  EXPECT_EQ(rig[1].info.profile, "vir04");
  EXPECT_EQ(rig[1].info.instance, 100);
  EXPECT_EQ(rig[1].info.fraction, kWhole / 2);
  EXPECT_EQ(rig[2].info.fraction, kWhole / 4);
  EXPECT_EQ(rig[1].readings, (Readings{.health = Health::kHealthy,
                                       .memory_total_bytes = 12 * kGiB,
                                       .memory_used_bytes = kGiB,
                                       .utilization_ratio = 0.5}));
  EXPECT_EQ(rig[0].readings.utilization_ratio, 0.25);
  EXPECT_EQ(memory_by_pid(rig[0]), (ByPid<std::uint64_t>{{11, kGiB}}));
  EXPECT_FALSE(rig[1].processes);
}

TEST(Vnpu, OtherChipsGiveOnlyItsSize) {
  for (const char* model : {"910B4", "Ascend950PR"}) {
    Rig rig(cut_chip(model));
    EXPECT_EQ(rig.tick(0s).devices.at(1).readings,
              (Readings{.health = Health::kHealthy, .memory_total_bytes = 12 * kGiB}));
    EXPECT_EQ(rig.dcmi().errors, 0);
  }
}

TEST(Vnpu, AnIdThatComesBackWithAnotherSizeIsAnotherDevice) {
  Rig rig(cut_chip("310P3"));
  const std::string chip = rig.tick(0s).devices.at(0).info.uuid;
  EXPECT_THAT(rig.uuids(), ElementsAre(chip, chip + "-vnpu100-vir04", chip + "-vnpu101-vir02_1c"));
  rig.tick(10s);
  EXPECT_THAT(rig.uuids(), ElementsAre(chip, chip + "-vnpu101-vir02_1c", chip + "-vnpu100-vir01"));
  rig.tick(20s);
  EXPECT_THAT(rig.uuids(), ElementsAre(chip));
}

TEST(Vnpu, TheyStayListedThroughAFault) {
  Rig rig(cut_chip("310P3") + R"(
faults:
  - {kind: error, code: -8010, call: dcmi_get_device_info, from: 1s, until: 2s}
  - {kind: lost, from: 2s})");
  rig.tick(0s);
  const auto uuids = rig.uuids();
  for (const auto& [time, health] : std::map<Duration, Health>{{1s, Health::kHealthy}, {2s, Health::kFailure}}) {
    rig.tick(time);
    ASSERT_EQ(rig.uuids(), uuids);
    EXPECT_EQ(rig[1].readings, Readings{.health = health});
  }
}

}  // namespace
}  // namespace gauger::devices
