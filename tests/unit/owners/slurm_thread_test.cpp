#include "owners/slurm_thread.h"

#include <gmock/gmock.h>

#include <future>

#include "fake_slurm.h"

namespace gauger::owners {
namespace {

using namespace std::chrono_literals;
using State = CollectorStatus::State;

std::unique_ptr<Scheduler> watch(const FakeSlurm& slurm, const SlurmInstallation& installation) {
  SlurmOptions options = slurm.options();
  options.poll_interval = 1h;
  return poll_in_background(std::make_unique<SlurmNode>(options, installation, system_clock()));
}

TEST(SlurmThread, KnowsAJobInTheTickAfterItsCgroupAppears) {
  FakeSlurm slurm;
  const auto scheduler = watch(slurm, slurm.installation());
  EXPECT_EQ(scheduler->schedule(slurm.devices, 1min).status.state, State::kWorking);
  slurm.start("1", {.gres = "gpu:2(IDX:0-1)"});
  EXPECT_EQ(scheduler->schedule(slurm.devices, 1min).allocations.at(0).grants.size(), 2U);
}

TEST(SlurmThread, AnswersAndEndsWhileACommandHangs) {
  FakeSlurm slurm;
  std::promise<void> release;
  auto hanging = std::make_shared<std::promise<void>>();
  const auto hung = hanging->get_future();
  auto scheduler = watch(slurm, {[] { return "/"; },
                                 [hanging, released = release.get_future().share()](auto&) -> std::string {
                                   hanging->set_value();
                                   released.wait();
                                   throw Error("gave up");
                                 }});
  hung.wait();
  EXPECT_EQ(scheduler->schedule({}, 1ms).status.state, State::kFailing);
  scheduler.reset();
  release.set_value();
  while (hanging.use_count() > 1) std::this_thread::yield();
}

TEST(SlurmThread, IsAbsentWithoutSlurmConf) {
  const test::Scratch empty;
  ::setenv("SLURM_CONF", (empty.path() / "slurm.conf").c_str(), 1);
  const Schedule schedule = watch_slurm({.sys_root = empty.path()})->schedule({}, 1min);
  EXPECT_EQ(schedule.status.state, State::kAbsent);
  EXPECT_THAT(schedule.status.detail, testing::ContainsRegex("SLURM_CONF|PATH"));
}

}  // namespace
}  // namespace gauger::owners
