#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "base/error.h"
#include "replay/comparison.h"

namespace gauger::replay {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::array kWays{Way::kPodByPod, Way::kGangs};

Job job(Seconds arrival, double gpus, Seconds length) {
  return {arrival, {{.share = std::llround(gpus * kWhole), .length = length}}};
}

double lost_seconds(const Outcome& outcome) { return in_device_seconds(outcome.lost.amounts.allocated); }

TEST(Replay, AHalfStartedJobHoldsGpusThatAnotherCouldHaveUsed) {
  // The second gets one node at 10, and its other at 100. The third finds none free until it has ended, at 150.
  const std::vector jobs{job(0, 8, 100), job(10, 16, 50), job(20, 8, 30)};
  const Outcome by_pod = simulate(jobs, {8, 8}, {}, Way::kPodByPod);
  EXPECT_THAT(by_pod.waits, ElementsAre(0, 90, 130));
  EXPECT_EQ(lost_seconds(by_pod), 8 * 90);
  EXPECT_EQ(by_pod.deadlocks, 0);
  EXPECT_EQ(by_pod.makespan(), 180);

  const Outcome as_gangs = simulate(jobs, {8, 8}, {}, Way::kGangs);
  EXPECT_THAT(as_gangs.waits, ElementsAre(0, 90, 0));
  EXPECT_EQ(lost_seconds(as_gangs), 0);
  EXPECT_EQ(as_gangs.makespan(), 150);
}

TEST(Replay, JobsThatInterleaveDeadlockUntilTheYoungerIsRestarted) {
  const std::vector jobs{job(0, 16, 100), job(0, 16, 100)};
  const Outcome by_pod = simulate(jobs, {8, 8}, {}, Way::kPodByPod);
  EXPECT_THAT(by_pod.waits, ElementsAre(600, 700));
  EXPECT_EQ(lost_seconds(by_pod), 16 * 600);
  EXPECT_EQ(by_pod.deadlocks, 1);
  EXPECT_EQ(by_pod.restarted_jobs, 1);
  EXPECT_THAT(simulate(jobs, {8, 8}, {}, Way::kGangs).waits, ElementsAre(0, 100));
  EXPECT_THAT(simulate(jobs, {8, 8}, {.pod_gap = 0}, Way::kPodByPod).waits, ElementsAre(0, 100));
}

TEST(Replay, ADeadlockIsFoundWhileOtherWorkStillRuns) {
  // Each has two of the four nodes of 8, and needs three. The small node is of no use to them.
  const std::vector jobs{job(0, 1, 5000), job(10, 24, 100), job(10, 24, 100)};
  const Outcome outcome = simulate(jobs, {1, 8, 8, 8, 8}, {.deadlock_timeout = 60}, Way::kPodByPod);
  EXPECT_THAT(outcome.waits, ElementsAre(0, 60, 160));
  EXPECT_EQ(outcome.deadlocks, 1);
  EXPECT_EQ(lost_seconds(outcome), 32 * 60 + 8 * 100);
}

TEST(Replay, HalfStartedJobsThatRunningWorkWillFreeAreNoDeadlock) {
  const std::vector jobs{job(0, 8, 5000), job(10, 16, 100), job(10, 16, 100)};
  const Outcome outcome = simulate(jobs, {8, 8, 8}, {}, Way::kPodByPod);
  EXPECT_THAT(outcome.waits, ElementsAre(0, 4990, 5090));
  EXPECT_EQ(outcome.deadlocks, 0);
}

TEST(Replay, AReservationKeepsSmallJobsFromPassingALargeOne) {
  const std::vector jobs{job(0, 1, 1000), job(1, 2, 100), job(700, 1, 1000)};
  EXPECT_THAT(simulate(jobs, {2}, {}, Way::kGangs).waits, ElementsAre(0, 999, 400));
  EXPECT_THAT(simulate(jobs, {2}, {.reserve_after = std::nullopt}, Way::kGangs).waits, ElementsAre(0, 1699, 0));
  EXPECT_THAT(simulate(jobs, {2}, {}, Way::kPodByPod).waits, ElementsAre(0, 1699, 0));
}

TEST(Replay, AJobThatNeverFitsIsCountedAndBlocksNobody) {
  Job one_pod = job(0, 12, 100);
  one_pod.tasks[0].is_pod = true;
  // The second is as large as the fleet, but only one node takes a pod of 8.
  const Workload workload{{job(0, 17, 100), job(0, 16, 100), one_pod, job(0, 12, 100)}};
  const Comparison comparison = compare(workload, {8, 4, 4}, {}, {});
  for (const Scenario& scenario : comparison.scenarios) {
    EXPECT_THAT(scenario.outcome.waits, ElementsAre(std::nullopt, std::nullopt, std::nullopt, 0));
    EXPECT_EQ(scenario.never_fit_jobs, 3);
    EXPECT_EQ(in_device_seconds(scenario.never_fit_work), 4500);
    EXPECT_EQ(scenario.use_ratio(), 0.75);
  }
}

TEST(Replay, FractionsShareAGpuAndMoreThanOneTakesWholeOnes) {
  for (const Way way : kWays) {
    EXPECT_THAT(simulate({job(0, 0.5, 10), job(0, 0.5, 20), job(0, 0.25, 10)}, {1}, {}, way).waits,
                ElementsAre(0, 0, 10));
    EXPECT_THAT(simulate({job(0, 1.5, 10), job(0, 0.5, 10)}, {2}, {}, way).waits, ElementsAre(0, 10));
  }
}

TEST(Replay, AJobOfTooManyPodsIsRefused) {
  EXPECT_THROW(simulate({job(0, 2049, 1)}, Nodes(300, 8), {.gpus_per_pod = 1}, Way::kGangs), UsageError);
}

TEST(Replay, PercentilesAreByNearestRank) {
  std::vector<Seconds> waits(40);
  std::iota(waits.rbegin(), waits.rend(), 1);
  EXPECT_THAT(waits_of(waits), testing::FieldsAre(40, 20.5, 20, 38, 40));
  EXPECT_THAT(waits_of({7}), testing::FieldsAre(1, 7, 7, 7, 7));
}

TEST(Replay, AddedGpusComeInNodesOfTheUsualSize) {
  EXPECT_EQ(to_text(with_more_gpus({8, 4, 4, 4, 1}, 10)), "1x8,5x4,1x2,1x1");
  EXPECT_EQ(usual_size({4, 4, 8}), 8);
}

class RandomReplay : public testing::TestWithParam<int> {
 protected:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  // Of mixed pods too, and in bursts.
  std::vector<Job> any_jobs() {
    constexpr std::array kSizes{0.3, 0.5, 1.0, 1.0, 1.5, 2.0, 4.0, 8.0, 12.0, 16.0, 24.0};
    std::vector<Job> jobs;
    for (Seconds time = 0; jobs.size() < 60; time += between(0, 1) == 0 ? between(0, 2) : between(0, 300)) {
      Job& made = jobs.emplace_back(Job{time});
      for (int tasks = between(0, 4) == 0 ? 3 : 1; tasks > 0; --tasks) {
        made.tasks.push_back(job(0, kSizes.at(random_() % kSizes.size()), between(1, 1500)).tasks[0]);
      }
    }
    return jobs;
  }

  Nodes any_nodes() {
    Nodes nodes{8};
    for (int more = between(1, 5); more > 0; --more) nodes.push_back(2 << between(0, 2));
    return nodes;
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(RandomReplay, OnAnUnlimitedFleetNobodyWaits) {
  const auto jobs = any_jobs();
  for (const Way way : kWays) {
    const Outcome outcome = simulate(jobs, Nodes(600, 8), {}, way);
    EXPECT_THAT(outcome.waits, Each(0));
    EXPECT_EQ(lost_seconds(outcome), 0);
  }
}

TEST_P(RandomReplay, WorkIsConservedAndTheFleetIsNeverOverfilled) {
  const Workload workload{any_jobs()};
  const Comparison comparison = compare(workload, any_nodes(), {}, {.gpus_per_pod = 2 << between(0, 2)});
  for (const Scenario& scenario : comparison.scenarios) {
    const Outcome& outcome = scenario.outcome;
    EXPECT_TRUE(outcome.work + scenario.never_fit_work == comparison.work);
    EXPECT_EQ(scenario.waits.jobs + scenario.never_fit_jobs, std::ssize(workload.jobs));
    DeviceTime lost = 0;
    Step last;
    for (const Step& step : outcome.steps) {
      EXPECT_LE(step.working + step.half_started, gpus_in(scenario.nodes) * kWhole);
      lost += DeviceTime{last.half_started} * (step.time - last.time);
      last = step;
    }
    EXPECT_TRUE(lost == outcome.lost.amounts.allocated);
    EXPECT_THAT(last, testing::FieldsAre(outcome.makespan(), 0, 0, 0));
    EXPECT_TRUE(scenario.way == Way::kPodByPod || (lost == 0 && outcome.deadlocks == 0));
  }
}

// Second by second and with no planner: each waiting job in turn takes the fullest nodes that fit, or none.
std::vector<std::optional<Seconds>> plain_waits(const std::vector<Job>& jobs, Nodes free, int gpus_per_pod) {
  std::vector<std::optional<Seconds>> waits(jobs.size());
  std::multimap<Seconds, std::pair<std::size_t, int>> ends;
  for (Seconds now = 0; std::ranges::count(waits, std::optional<Seconds>{}) > 0; ++now) {
    for (auto [end, last] = ends.equal_range(now); end != last; ++end) free[end->second.first] += end->second.second;
    for (std::size_t i = 0; i < jobs.size() && jobs[i].arrival <= now; ++i) {
      if (waits[i]) continue;
      Nodes left = free;
      int lacking = static_cast<int>(jobs[i].size() / kWhole);
      while (lacking > 0) {
        const int pod = std::min(lacking, gpus_per_pod);
        const auto best = std::ranges::min_element(left, {}, [&](int room) { return room >= pod ? room : INT32_MAX; });
        if (*best < pod) break;
        *best -= pod;
        lacking -= pod;
      }
      if (lacking > 0) continue;
      for (std::size_t node = 0; node < free.size(); ++node) {
        ends.insert({now + jobs[i].tasks[0].length, {node, free[node] - left[node]}});
      }
      free = left;
      waits[i] = now - jobs[i].arrival;
    }
  }
  return waits;
}

TEST_P(RandomReplay, LongQueuesOfGangsGoAsInAPlainSimulation) {
  std::vector<Job> jobs;
  for (Seconds time = 0; jobs.size() < 120; time += between(0, 1)) {
    jobs.push_back(job(time, 1 << between(0, 3), between(1, 12)));
  }
  const Nodes nodes = any_nodes();
  EXPECT_EQ(simulate(jobs, nodes, {.gpus_per_pod = 4, .reserve_after = std::nullopt}, Way::kGangs).waits,
            plain_waits(jobs, nodes, 4));
  // Jobs of one pod cannot be half started.
  EXPECT_EQ(simulate(jobs, nodes, {}, Way::kPodByPod).waits, plain_waits(jobs, nodes, 8));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomReplay, testing::Range(0, 40));

}  // namespace
}  // namespace gauger::replay
