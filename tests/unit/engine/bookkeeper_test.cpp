#include <gmock/gmock.h>

#include "unit/engine/node.h"

namespace gauger::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Bookkeeping : public ::testing::Test, public Node {
 protected:
  Bookkeeping() { add_device("gpu"); }

  const Postings& posted() {
    postings_.absorb(take());
    return postings_;
  }

  // With no user, the fleet's.
  Amounts sum(SpanKind kind, const std::string& user = {}) {
    Amounts total;
    for (const auto& [key, span] : posted().spans) {
      if (key.kind != kind || (!user.empty() && postings_.runs.at(key.run_key).owner.user != user)) continue;
      for (const auto& [started, amounts] : span.buckets) total += amounts;
      if (span.buckets.empty()) total.allocated += span.share * (span.ended - key.started);
    }
    return total;
  }
  Amounts of(const std::string& user) { return sum(SpanKind::kHeld, user); }

  // From kStart.
  std::vector<Interval> times_of(SpanKind kind) {
    std::vector<Interval> times;
    for (const auto& [key, span] : posted().spans) {
      if (key.kind == kind) times.push_back({key.started - kStart, span.ended - kStart});
    }
    return times;
  }

  std::vector<std::string> events() {
    std::vector<std::string> told;
    for (const Event& event : posted().events) told.push_back(event.kind + ": " + event.message);
    return told;
  }

 private:
  Postings postings_;
};

TEST_F(Bookkeeping, AJobHoldsFromItsStartToItsEndWithOrWithoutAProcess) {
  run_for(10);
  start_job("1", "ada", {{"gpu"}}, kStart + 13);
  run_for(90);
  start_process("gpu", {.pid = 1, .memory_bytes = 7}, {{.user = "ada", .slurm_job = "1"}});
  set_utilization("gpu", 0.25);
  run_for(100);
  end_process(1);
  end_job("1", kStart + 204);
  run_for(20);
  EXPECT_EQ(of("ada"), (Amounts{.allocated = held(191),
                                .used = held(26),
                                .no_process = held(87),
                                .underused = held(78),
                                .peak_memory_bytes = 7}));
  EXPECT_EQ(booked, of("ada"));
  EXPECT_EQ(sum(SpanKind::kCapacity).allocated, held(220));
}

TEST_F(Bookkeeping, SpansEndAtMidnightAndBucketsAtQuarterHours) {
  step_clock(kDay - 1005);
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(1100);
  EXPECT_THAT(times_of(SpanKind::kHeld), ElementsAre(Interval{kDay - 1005, kDay}, Interval{kDay, kDay + 95}));
  const auto& buckets = posted().spans.begin()->second.buckets;
  ASSERT_EQ(buckets.size(), 2U);
  EXPECT_EQ(buckets.at(kStart + kDay - 1800).allocated, held(105));
  EXPECT_EQ(buckets.at(kStart + kDay - 900).allocated, held(900));
}

TEST_F(Bookkeeping, AChangedShareStartsANewHolding) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(100);
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  run_for(100);
  EXPECT_THAT(times_of(SpanKind::kHeld), ElementsAre(Interval{0, 100}, Interval{100, 200}, Interval{100, 200}));
  EXPECT_EQ(of("ada").allocated, held(150));
}

TEST_F(Bookkeeping, UseIsCappedInEachBucketAndTheRestIsBurst) {
  start_job("1", "ada", {{"gpu", 250'000}});
  start_process("gpu", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  const auto use = [&](double ratio, Seconds length) {
    set_utilization("gpu", ratio);
    run_for(length);
  };
  use(1, 200);
  use(0, 700);
  EXPECT_EQ(of("ada"), (Amounts{.allocated = held(225), .used = held(200), .underused = held(25)}));
  use(1, 900);
  EXPECT_EQ(of("ada"), (Amounts{.allocated = held(450), .used = held(425), .underused = held(25), .burst = held(675)}));
  EXPECT_EQ(booked, of("ada"));
}

TEST_F(Bookkeeping, UseWithoutAShareIsThatOwnersBurst) {
  start_job("1", "ada", {{"gpu"}});
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  set_utilization("gpu", 0.5);
  run_for(100);
  EXPECT_EQ(of("ada"), (Amounts{.allocated = held(100), .no_process = held(100), .peak_memory_bytes = 0}));
  EXPECT_EQ(of("bob"), Amounts{.burst = held(50)});
}

TEST_F(Bookkeeping, UseThatIsSplitByMemoryIsEstimated) {
  start_process("gpu", {.pid = 1, .memory_bytes = 1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2, .memory_bytes = 3}, {{.user = "bob"}});
  set_utilization("gpu", 0.8);
  run_for(100);
  EXPECT_EQ(of("ada").used, held(20));
  EXPECT_EQ(of("ada").estimated, held(20));
  EXPECT_EQ(of("bob").estimated, held(50));
  EXPECT_EQ(of("bob").burst, held(10));
}

TEST_F(Bookkeeping, ASliceCountsAsItsFractionOfTheDevice) {
  add_slice("half", 500'000).readings.utilization_ratio = 0.5;
  add_slice("quarter", 250'000).readings.utilization_ratio.reset();
  device("gpu").readings.power_watts = 400;
  start_job("1", "ada", {{"half"}});
  start_process("half", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  start_process("quarter", {.pid = 2}, {{.user = "bob"}});
  run_for(100);
  EXPECT_EQ(of("ada").allocated, held(50));
  EXPECT_EQ(of("ada").used, held(25));
  EXPECT_EQ(of("ada").energy_millijoules, 20'000'000);
  EXPECT_EQ(of("bob").unmeasured(), held(25));
  EXPECT_EQ(sum(SpanKind::kCapacity).allocated, held(100));
  EXPECT_EQ(sum(SpanKind::kCapacity).energy_millijoules, 40'000'000);
}

TEST_F(Bookkeeping, AProcessListedOnAChipCountsInTheVnpuThatItsJobHolds) {
  DeviceSample& half = add_slice("half", 500'000);
  half.processes.reset();
  half.readings.utilization_ratio = 0.5;
  set_utilization("gpu", 0.25);
  start_job("1", "ada", {{"half"}});
  start_process("gpu", {.pid = 1, .memory_bytes = 7}, {{.user = "ada", .slurm_job = "1"}});
  run_for(100);
  EXPECT_EQ(of("ada"),
            (Amounts{.allocated = held(50), .used = held(25), .underused = held(25), .peak_memory_bytes = 7}));
  end_job("1");
  EXPECT_TRUE(tick().devices[1].processes.empty()) << "the process that outlives its job is on the chip alone";
}

TEST_F(Bookkeeping, AChipCutIntoVnpusThatNoSchedulerHoldsIsItsProcesses) {
  for (const char* uuid : {"left", "right"}) add_slice(uuid, 500'000).processes.reset();
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  run_for(100);
  EXPECT_EQ(of("ada").allocated, held(50));
  EXPECT_EQ(of("bob").allocated, held(50));
}

TEST_F(Bookkeeping, EnergyFollowsTheCounterAndPowerAcrossAReset) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  const auto read = [&](std::optional<std::uint64_t> counter, std::optional<double> watts) {
    device("gpu").readings.energy_millijoules = counter;
    device("gpu").readings.power_watts = watts;
    const Amounts before = of("ada");
    run_for(10);
    const Amounts added = of("ada") -= before;
    return added.metered > 0 ? std::optional(static_cast<std::int64_t>(added.energy_millijoules)) : std::nullopt;
  };
  read(9'000'000, 100);
  EXPECT_EQ(read(9'700'000, 100), 700'000);
  EXPECT_EQ(read(5, 100), 1'000'000);
  EXPECT_EQ(read(305, 100), 300);
  EXPECT_EQ(read(UINT64_MAX, 100), 1'000'000);
  EXPECT_EQ(read(0, std::nullopt), std::nullopt);
  EXPECT_EQ(read(std::nullopt, 50), 500'000);
}

TEST_F(Bookkeeping, AGapOfMoreThanThreeIntervalsIsNotFilled) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(10);
  for (const Seconds gap : {30, 31}) {
    device("gpu").readings.energy_millijoules = now() * 1000;
    pause(gap);
    tick();
  }
  run_for(10);
  EXPECT_THAT(times_of(SpanKind::kHeld), ElementsAre(Interval{0, 40}, Interval{71, 81}));
  EXPECT_EQ(times_of(SpanKind::kCapacity), times_of(SpanKind::kHeld));
  EXPECT_EQ(of("ada").energy_millijoules, 0);
}

TEST_F(Bookkeeping, AStepForwardIsAGap) {
  run_for(20);
  step_clock(5);
  run_for(20);
  EXPECT_THAT(times_of(SpanKind::kCapacity), ElementsAre(Interval{0, 20}, Interval{35, 45}));
  EXPECT_THAT(events(), ElementsAre("clock_step: the clock stepped forward by 5s"));
}

TEST_F(Bookkeeping, AfterAStepBackNoInstantIsBookedTwice) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(100);
  step_clock(-60);
  run_for(100);
  EXPECT_THAT(times_of(SpanKind::kHeld), ElementsAre(Interval{0, 140}));
  EXPECT_EQ(of("ada").allocated, held(140));
  EXPECT_THAT(events(), ElementsAre("clock_step: the clock stepped back by 1m"));
}

TEST_F(Bookkeeping, AnAgentThatStartsBehindItsBooksWaitsAndSaysSo) {
  restart(kStart + 60);
  run_for(100);
  EXPECT_THAT(times_of(SpanKind::kCapacity), ElementsAre(Interval{60, 100}));
  EXPECT_THAT(events(), ElementsAre(HasSubstr("1m behind the books")));
}

TEST_F(Bookkeeping, TicksWithinASecondBookEachSecondOnce) {
  for (int i = 0; i <= 30; ++i) {
    tick();
    seen.time += Duration{300};
    seen.uptime += Duration{300};
  }
  EXPECT_EQ(sum(SpanKind::kCapacity).allocated, held(9));
}

TEST_F(Bookkeeping, OnlyTheUnheldPartOfAFailedDeviceIsDown) {
  run_for(10);
  device("gpu").readings = {.health = Health::kFailure};
  start_job("1", "ada", {{"gpu", 750'000}}, kStart + 14);
  run_for(44);
  EXPECT_EQ(sum(SpanKind::kDown).allocated, held(4 + 10));
  device("gpu").readings.health = Health::kWarning;
  run_for(10);
  EXPECT_EQ(sum(SpanKind::kDown).allocated, held(14));
  EXPECT_THAT(events(), ElementsAre(HasSubstr("device_down"), HasSubstr("device_up")));
}

TEST_F(Bookkeeping, ASilentDeviceIsDownIfUnheldAndUnmeasuredIfHeld) {
  add_device("other");
  start_job("1", "ada", {{"other"}});
  tick();
  hung = {"gpu", "other"};
  run_for(100);
  EXPECT_THAT(times_of(SpanKind::kDown), ElementsAre(Interval{30, 100}));
  EXPECT_EQ(of("ada").idle(), held(30));
  EXPECT_EQ(of("ada").unmeasured(), held(70));
}

TEST_F(Bookkeeping, ADeviceThatNeverAnswersIsNotFree) {
  hung = {"gpu"};
  run_for(100);
  EXPECT_THAT(times_of(SpanKind::kDown), ElementsAre(Interval{30, 100}));
}

TEST_F(Bookkeeping, CapacityFollowsDevicesThatComeAndGo) {
  run_for(10);
  add_device("new");
  run_for(20);
  seen.sample.devices.pop_back();
  run_for(10);
  EXPECT_EQ(sum(SpanKind::kCapacity).allocated, held(60));
  EXPECT_THAT(events(), ElementsAre(HasSubstr("device_added"), HasSubstr("device_removed")));
}

}  // namespace
}  // namespace gauger::test
