#include <gmock/gmock.h>

#include "engine/engine.h"
#include "unit/engine/node.h"

namespace gauger::test {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Optional;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

class Attribution : public ::testing::Test, public Node {
 protected:
  Attribution() { add_device("gpu"); }

  std::vector<std::pair<std::string, Share>> shares() {
    std::vector<std::pair<std::string, Share>> all;
    for (const Tenant& tenant : tick().devices.front().tenants) all.emplace_back(tenant.run.key, tenant.share);
    return all;
  }

  Tenant tenant_of(const std::string& user) {
    for (const Tenant& tenant : tick().devices.front().tenants) {
      if (tenant.run.owner.user == user) return tenant;
    }
    ADD_FAILURE() << "no tenant is " << user;
    return {};
  }
};

TEST_F(Attribution, OwnersWithAProcessHoldEqualShares) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2}, {{.user = "ada"}});
  start_process("gpu", {.pid = 3}, {{.user = "root", .pod_uid = "p", .container_id = "c1"}});
  start_process("gpu", {.pid = 4}, {{.user = "bob", .container_id = "c2"}});
  start_process("gpu", {.pid = 5}, {{.user = "cy", .slurm_job = "7"}});
  start_process("gpu", {.pid = 6}, std::nullopt);
  start_process("gpu", {.pid = 7}, {{.name = "Xorg", .user = "root", .helper = true}});
  EXPECT_THAT(shares(),
              UnorderedElementsAre(Pair("user/n1/ada", 200'000), Pair("pod/p", 200'000), Pair("container/c2", 200'000),
                                   Pair("job/n1/7/cy", 200'000), Pair("unattributed/n1", 200'000)));
}

TEST_F(Attribution, APodsUnixUserDoesNotPay) {
  start_process("gpu", {.pid = 3}, {{.user = "ada", .pod_uid = "p"}});
  EXPECT_EQ(tick().devices[0].tenants.at(0).run.owner, (Owner{.cluster = "lab", .pod_uid = "p"}));
}

TEST_F(Attribution, AHelperHoldsNothingAndLendsNoUse) {
  start_process("gpu", {.pid = 7}, {{.user = "root", .helper = true}});
  set_utilization("gpu", 0.3);
  EXPECT_THAT(shares(), ElementsAre());
  start_job("1", "ada", {{"gpu"}});
  EXPECT_EQ(tenant_of("ada").utilization_ratio, 0.0);
}

TEST_F(Attribution, OversubscribedSharesAreScaledAndTheGrantsKept) {
  start_job("1", "ada", {{"gpu", 900'000}});
  EXPECT_EQ(tenant_of("ada").share, 900'000);
  start_job("2", "bob", {{"gpu", 300'000}, {"gpu", 300'000}});
  EXPECT_EQ(tenant_of("ada").share, 600'000);
  EXPECT_EQ(tenant_of("ada").granted, 900'000);
  EXPECT_EQ(tenant_of("bob").share, 400'000);
  end_job("2");
  EXPECT_THAT(tick().ended, ElementsAre(::testing::Field(&EndedHolding::share, 600'000)));
}

TEST_F(Attribution, AnOnlyOwnerGetsTheDevicesUtilization) {
  set_utilization("gpu", 0.8);
  start_process("gpu", {.pid = 1, .memory_bytes = 10, .utilization_ratio = 0.1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2, .memory_bytes = 30}, {{.user = "ada"}});
  EXPECT_EQ(tenant_of("ada").utilization_ratio, 0.8);
  EXPECT_EQ(tenant_of("ada").memory_bytes, 40U);
  EXPECT_FALSE(tenant_of("ada").estimated);
}

TEST_F(Attribution, SeveralGetTheDriversFiguresScaledToTheDevices) {
  set_utilization("gpu", 0.8);
  start_process("gpu", {.pid = 1, .memory_bytes = 1, .utilization_ratio = 0.3}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2, .memory_bytes = 9, .utilization_ratio = 0.1}, {{.user = "bob"}});
  EXPECT_THAT(tenant_of("ada").utilization_ratio, Optional(DoubleEq(0.6)));
  EXPECT_THAT(tenant_of("bob").utilization_ratio, Optional(DoubleEq(0.2)));
  EXPECT_FALSE(tenant_of("ada").estimated);
}

TEST_F(Attribution, WithoutFiguresUseIsEstimatedFromMemory) {
  set_utilization("gpu", 0.8);
  start_process("gpu", {.pid = 1, .memory_bytes = 10}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2, .memory_bytes = 30}, {{.user = "bob"}});
  EXPECT_THAT(tenant_of("ada").utilization_ratio, Optional(DoubleEq(0.2)));
  EXPECT_TRUE(tenant_of("ada").estimated);
}

TEST_F(Attribution, AnIntrudersUseIsNeverTheHolders) {
  set_utilization("gpu", 0.8);
  start_job("1", "ada", {{"gpu"}});
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  EXPECT_EQ(tenant_of("ada").utilization_ratio, 0.0);
  EXPECT_EQ(tenant_of("ada").has_process, false);
  EXPECT_EQ(tenant_of("bob").share, 0);
  EXPECT_EQ(tenant_of("bob").utilization_ratio, 0.8);
}

TEST_F(Attribution, AHolderWhoseProcessesMayBeHiddenIsNotCalledIdle) {
  set_utilization("gpu", 0.8);
  start_job("1", "ada", {{"gpu"}});
  start_process("gpu", {.pid = 2}, std::nullopt);
  EXPECT_EQ(tenant_of("ada").utilization_ratio, std::nullopt);
  EXPECT_EQ(tenant_of("ada").has_process, std::nullopt);
}

TEST_F(Attribution, AProcessThatJustEndedDoesNotTurnUnattributed) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  tick();
  seen.identities.erase(1);
  EXPECT_THAT(shares(), ElementsAre());
}

TEST_F(Attribution, AProcessThatEndsWhileItsDeviceHangsTakesNoShare) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  tick();
  hung.insert("gpu");
  seen.identities.erase(2);
  for (int interval = 1; interval <= 4; ++interval) {
    pause(10);
    const Device device = tick().devices[0];
    ASSERT_EQ(device.tenants.size(), 1U) << interval;
    EXPECT_EQ(device.tenants[0].share, kWhole);
  }
}

TEST_F(Attribution, AnUnseenProcessKeepsItsShareWhileItsListIsFresh) {
  tick();
  pause(10);
  hung.insert("gpu");
  tick();
  // The answer comes late, between two ticks.
  start_process("gpu", {.pid = 1}, std::nullopt);
  device("gpu").read_at = seen.uptime + std::chrono::seconds{5};
  for (int interval = 1; interval <= 3; ++interval) {
    pause(10);
    EXPECT_EQ(tick().devices[0].tenants.size(), 1U) << interval;
  }
}

TEST_F(Attribution, AJobWithTheWholeDeviceHoldsItsSlicesToo) {
  add_slice("a", 500'000).readings.utilization_ratio = 1;
  add_slice("b", 250'000).readings.utilization_ratio = 0.5;
  set_utilization("gpu", std::nullopt);
  start_job("1", "ada", {{"gpu"}});
  start_process("a", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  EXPECT_EQ(tenant_of("ada").utilization_ratio, 0.625);
  EXPECT_TRUE(tick().devices[1].tenants.empty());
}

TEST_F(Attribution, ASilentDeviceLosesItsReadingsAfterThreeIntervals) {
  set_utilization("gpu", 0.5);
  start_process("gpu", {.pid = 1, .memory_bytes = 10}, {{.user = "ada"}});
  tick();
  hung.insert("gpu");
  run_for(30);
  EXPECT_EQ(tenant_of("ada").utilization_ratio, 0.5);
  pause(1);
  const Device silent = tick().devices[0];
  EXPECT_TRUE(silent.silent);
  EXPECT_EQ(silent.sample_age, std::chrono::seconds{31});
  EXPECT_EQ(silent.readings, Readings{});
  EXPECT_EQ(tenant_of("ada").share, kWhole);
  EXPECT_EQ(tenant_of("ada").utilization_ratio, std::nullopt);
  seen.identities.erase(1);
  EXPECT_THAT(shares(), ElementsAre());
}

TEST(Engine, TakesItsNodesNameFromTheSchedulerOnce) {
  struct Blind : ProcessTable {
    std::optional<ProcessIdentity> identify(int /*host_pid*/) override { return std::nullopt; }
    void end_tick() override {}
    std::string blindness() override { return "hidepid"; }
  };
  struct Fickle : Scheduler {
    int calls = 0;
    Schedule schedule(const std::vector<DeviceInfo>& /*devices*/, Duration /*patience*/) override {
      return {.node = "n" + std::to_string(++calls), .status = {.name = "slurm"}};
    }
  };
  engine::Engine engine({}, system_clock(), {"", ""}, std::make_unique<Blind>(), std::make_unique<Fickle>());
  EXPECT_EQ(engine.snapshot()->node, "n1");
  const auto second = engine.snapshot();
  EXPECT_EQ(second->node, "n1");
  EXPECT_EQ(second->blindness, "hidepid");
  EXPECT_EQ(second->collectors.back().name, "slurm");
}

}  // namespace
}  // namespace gauger::test
