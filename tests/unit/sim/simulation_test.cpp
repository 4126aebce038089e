#include "sim/host/simulation.h"

#include <gmock/gmock.h>

#include <set>

#include "base/manual_clock.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr Seconds kStart = 1'767'225'600;

// A host on which every PID is root's.
struct RootsHost final : ProcessTable {
  std::optional<ProcessIdentity> identify(int /*host_pid*/) override { return ProcessIdentity{.user = "root"}; }
  void end_tick() override {}
  std::string blindness() override { return ""; }
};

struct SimulationTest : testing::Test {
  test::Scratch scratch;
  ManualClock clock{to_instant(kStart)};

  Simulation play(const std::string& text) const { return {scratch.write("s.yaml", text), clock}; }
  Sample sample(const Simulation& simulation) const {
    return devices::Monitor(simulation.libraries(), clock).sample(60s);
  }
};

TEST_F(SimulationTest, ListsTheShippedScenariosWhenANameIsUnknown) {
  EXPECT_THAT(test::error_of([&] { const Simulation none("dmeo", clock); }), HasSubstr("busy, demo"));
  EXPECT_THAT(test::error_of([&] { const Simulation none(scratch.path() / "gone", clock); }),
              HasSubstr("No such file"));
}

TEST_F(SimulationTest, MakesUpOwnersAndLeavesRealPidsToTheHost) {
  const Simulation simulation = play(R"(
devices: [{}]
processes:
  - {device: 0, pid: 10}
  - {device: 0, pid: 20, invisible: true}
  - {device: 0, user: vision, name: train, pod_uid: p, container_id: c, job: 7, from: 5s, until: 10s})");
  const auto table = simulation.processes(std::make_unique<RootsHost>());
  EXPECT_EQ(table->identify(10)->user, "root");
  EXPECT_FALSE(table->identify(20));
  EXPECT_THAT(table->blindness(), HasSubstr("PID namespace"));
  EXPECT_FALSE(simulation.scheduler());

  clock.advance(6s);
  const int pid = sample(simulation).devices.at(0).processes->at(2).pid;
  const ProcessIdentity made_up = table->identify(pid).value();
  EXPECT_EQ(std::tie(made_up.user, made_up.name, made_up.pod_uid, made_up.container_id, made_up.slurm_job),
            std::tuple("vision", "train", "p", "c", "7"));
  EXPECT_EQ(made_up.started, to_instant(kStart + 5));
  clock.advance(4s);
  EXPECT_FALSE(table->identify(pid));
}

TEST_F(SimulationTest, ARepeatingJobGetsANewIdAndIsRememberedAfterItsEnd) {
  const Simulation simulation = play(R"(
cluster: c
devices: [{uuid: GPU-a}, {vendor: ascend, slices: [{name: part, profile: vir05}]}]
jobs:
  - {id: 40, user: speech, state: TIMEOUT, devices: [{device: 0, share: 0.5}, part], until: 58m, period: 1h,
     processes: [{device: 0, from: 1m}]})");
  clock.advance(62min);
  const Sample seen = sample(simulation);
  const DeviceInfo& vnpu = seen.devices.at(2).info;
  const auto runs = simulation.scheduler()->schedule({vnpu}, 0s).allocations;
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].run.owner.job, "41");
  EXPECT_EQ(runs[0].start, kStart + kHour);
  EXPECT_FALSE(runs[0].end);
  EXPECT_EQ(runs[0].grants, (std::vector<Grant>{{"GPU-a", kWhole / 2}, {vnpu.uuid, kWhole}}));
  EXPECT_EQ(runs[1].run.state, "TIMEOUT");
  EXPECT_EQ(runs[1].end, kStart + 58 * kMinute);
  EXPECT_EQ(simulation.processes(nullptr)->identify(seen.devices[0].processes->at(0).pid)->slurm_job, "41");
}

TEST_F(SimulationTest, BusyHas256ProcessesAnd64BirthsASecond) {
  const Simulation simulation("busy", clock);
  const auto table = simulation.processes(nullptr);
  std::set<int> pids;
  for (std::size_t second = 0; second < 6; ++second, clock.advance(1s)) {
    const Sample seen = sample(simulation);
    ASSERT_EQ(seen.devices.size(), 8);
    for (const auto& device : seen.devices) {
      ASSERT_EQ(device.processes->size(), 32);
      for (const auto& process : *device.processes) {
        ASSERT_TRUE(table->identify(process.pid));
        pids.insert(process.pid);
      }
    }
    EXPECT_EQ(pids.size(), 256 + 64 * second);
  }
}

TEST_F(SimulationTest, DemoNeverGivesADeviceToTwoJobs) {
  const Simulation simulation("demo", clock);
  const auto scheduler = simulation.scheduler();
  std::set<std::string> ever_held;
  for (; clock.uptime() < 14 * 24h; clock.advance(30min)) {
    std::set<std::string> held;
    for (const Allocation& run : scheduler->schedule({}, 0s).allocations) {
      for (const Grant& grant : run.grants) ASSERT_TRUE(run.end || held.insert(grant.device_uuid).second);
    }
    ever_held.merge(held);
  }
  EXPECT_EQ(ever_held.size(), 6);
}

}  // namespace
}  // namespace gauger::sim
