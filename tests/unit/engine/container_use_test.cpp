#include <gmock/gmock.h>

#include "unit/engine/node.h"

namespace gauger::test {
namespace {

// A pod with two containers on one chip, whose regions each claim 99 bytes.
class Containers : public ::testing::Test, public Node {
 protected:
  Containers() {
    add_device("npu");
    set_utilization("npu", 0.8);
    seen.schedule.allocations.push_back(
        {.run = {.key = "pod/p", .owner = {.pod = "train", .pod_uid = "p"}},
         .start = kStart,
         .grants = {{"npu", kWhole / 2}},
         .cgroup_uid = "hash",
         .containers = {
             {"a", {"id-a"}, {{"npu", 100, 99}}}, {"b", {"id-b"}, {{"other"}, {"npu", 100, 99}}}, {"c", {"id-c"}}}});
  }

  void start(int pid, std::uint64_t bytes, const std::string& container_id, const std::string& uid = "p") {
    start_process("npu", {.pid = pid, .memory_bytes = bytes}, {{.pod_uid = uid, .container_id = container_id}});
  }

  std::vector<ContainerUse> uses() { return tick().devices[0].tenants.at(0).containers; }
};

TEST_F(Containers, EachHasItsOwnPartOfTheChip) {
  start(1, 30, "id-a");
  start(2, 10, "id-b", "hash");
  const auto both = uses();
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both[1], (ContainerUse{"b", 1, 100, 10, false, 0.2, true}));
  EXPECT_DOUBLE_EQ(both[0].utilization_ratio.value_or(0), 0.6);
  EXPECT_EQ(tick().devices[0].processes.at(1).owner,
            (Owner{.pod = "train", .pod_uid = "p", .container = "b", .container_id = "id-b"}));
}

TEST_F(Containers, WithoutAProcessItUsesNothingWhateverItsRegionSays) {
  start(1, 30, "id-a");
  EXPECT_EQ(uses(), (std::vector<ContainerUse>{{"a", 0, 100, 30, false, 0.8}, {"b", 1, 100, 0, false, 0}}));
  end_process(1);
  EXPECT_EQ(uses().at(0), (ContainerUse{"a", 0, 100, 0, false, 0}));
}

TEST_F(Containers, TheRegionStandsInOnlyWhileItsProcessesMayBeUnseen) {
  const ContainerUse by_region{"b", 1, 100, 99, true};
  start(1, 30, "not-yet-in-its-status");
  EXPECT_EQ(uses().at(1), by_region);
  end_process(1);
  start_process("npu", {.pid = 2, .memory_bytes = 5}, std::nullopt);
  EXPECT_EQ(uses().at(1), by_region);
  end_process(2);
  device("npu").processes.reset();
  EXPECT_EQ(uses().at(1), by_region);
  EXPECT_EQ(tick().devices[0].tenants.at(0).memory_bytes, std::nullopt);
}

TEST_F(Containers, AnEndedPodIsNamedOnce) {
  seen.schedule.allocations[0].end = kStart;
  run_for(10);
  EXPECT_EQ(take().ended_runs.at("pod/p").owner.pod, "train");
  run_for(10);
  EXPECT_TRUE(take().ended_runs.empty());
  seen.schedule.allocations[0].run.owner.job = "late";
  run_for(10);
  EXPECT_EQ(take().ended_runs.at("pod/p").owner.job, "late");
}

}  // namespace
}  // namespace gauger::test
