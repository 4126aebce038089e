#include <gtest/gtest.h>

#include "base/text.h"
#include "made_up.h"

namespace gauger::profile::made_up {
namespace {

std::string tags(const Summary& summary) {
  std::vector<std::string> names;
  names.reserve(summary.verdicts.size());
  for (const Verdict& verdict : summary.verdicts) names.push_back(verdict.tag);
  return join(names, " ");
}
std::string tags(const Machine& machine) { return tags(summary_of({machine.lasting(60)})); }
std::string evidence(const Machine& machine) { return summary_of({machine.lasting(60)}).verdicts.at(0).evidence; }

Machine sleeper() { return Machine().cpu(0, 0); }
Machine loop(int cpus = 64) { return Machine(cpus).cpu(1, 1); }

TEST(Verdicts, SleepAndTinyCellsGetNone) {
  EXPECT_EQ(tags(sleeper().writes(0, 0).gpu(0, 0)), "");
  EXPECT_EQ(tags(summary_of({loop(1).gpu(0, kGiB).at({0, 1}, {0.5, 0.52})}, {{0.5, 0.52}})), "");
}

TEST(Verdicts, UnknownDataGetsNone) {
  Thresholds nothing_is_too_little;
  for (const Threshold& threshold : kThresholds) nothing_is_too_little.*threshold.member = 0;
  Machine machine;
  machine.cpu(kUnknown, kUnknown).writes(kUnknown, kUnknown).gauge(".rss_bytes", kUnknown).gpu(kUnknown, kUnknown);
  EXPECT_EQ(tags(summarize({machine.lasting(9)}, Level::kProcess, {{}}, nothing_is_too_little)), "");
  EXPECT_EQ(tags(loop().gpu(kUnknown, kGiB)), "");
  EXPECT_EQ(tags(sleeper().gpu(switching(5, 1, kUnknown), kGiB)), "");
}

TEST(Verdicts, AnNpuIsCalledOne) {
  Machine machine = loop(1).gpu(1, kGiB).gpu(0, 2 * kGiB);
  for (DeviceDescription& device : machine.description.devices) device.vendor = "ascend";
  const std::vector<Verdict> verdicts = summary_of({machine.lasting(60)}).verdicts;
  EXPECT_EQ(verdicts.at(0).evidence, "It held 2 GiB on NPU 1 and left it idle for 100% of the time.");
  EXPECT_EQ(verdicts.at(0).advice,
            "Spread the work over these NPUs too, or hide them from the program (ASCEND_RT_VISIBLE_DEVICES).");
  EXPECT_EQ(verdicts.at(1).advice,
            "Threads that wait for an NPU spin, so ask for more CPUs only if the NPU has idle time.");
}

TEST(Verdicts, ALoopOnOneTwoAndManyCpus) {
  EXPECT_EQ(tags(loop(1)), "cpu-bound");
  EXPECT_EQ(tags(loop(2)), "one-thread-bound");
  EXPECT_EQ(tags(loop(64)), "one-thread-bound");
  EXPECT_EQ(evidence(loop(64)), "For 100% of the time one process used 1 of 64 CPUs, and little else ran.");
}

TEST(Verdicts, OneThreadMustBeAloneAndSaturatedMostOfTheTime) {
  EXPECT_EQ(tags(Machine().cpu(8, 1, 9)), "");
  EXPECT_EQ(tags(Machine().cpu(4, 4)), "");
  EXPECT_EQ(tags(Machine().cpu(0.4, 0.4)), "");
  EXPECT_EQ(tags(Machine().cpu(1, 0.25, 4)), "");
  EXPECT_EQ(tags(Machine().cpu(switching(15, 4, 0), switching(15, 4, 0))), "");
  EXPECT_EQ(tags(Machine().cpu(switching(40, 1, 16), switching(40, 1, 16))), "one-thread-bound");
  EXPECT_EQ(tags(Machine(64, "a", Level::kSystem).counter(".cpu_seconds", 1)), "");
}

TEST(Verdicts, ALoopThatGetsPartOfACpuOnACrowdedNode) {
  const auto crowded = [](double wanted) {
    return Machine().cpu(0.3, 0.3).gauge(".busiest_wanted_cpus", switching(6, kUnknown, wanted));
  };
  EXPECT_EQ(evidence(crowded(1)),
            "For 90% of the time one process wanted a whole CPU, but other work left it only 0.3.");
  EXPECT_EQ(tags(crowded(1).writes(20 * kMiB, 20)), "one-thread-bound");
  EXPECT_EQ(tags(crowded(1).gpu(0.3, kGiB)), "gpu-starved one-thread-bound");
  EXPECT_EQ(tags(crowded(0.5)), "");
  EXPECT_EQ(tags(crowded(4)), "");
  EXPECT_EQ(tags(Machine().cpu(0.6, 0.2, 4).gauge(".busiest_wanted_cpus", 1)), "");
}

TEST(Verdicts, AScriptOfShortCommandsIsOneThread) { EXPECT_EQ(tags(Machine().cpu(1, 0.1, 2)), "one-thread-bound"); }

TEST(Verdicts, JumpersFollowByFallingRatioAfterTheIdleGpu) {
  Machine machine(10);
  machine.cpu(7, 1, 8).gauge(".rss_bytes", 90 * kGiB).gpu(0.05, 68 * kGiB);
  EXPECT_EQ(tags(machine), "gpu-allocated-but-not-used memory-bound gpu-memory-bound cpu-bound");
  EXPECT_EQ(tags(Machine(10).cpu(6.9, 1, 8).gauge(".rss_bytes", 79 * kGiB).gpu(0.79, 63 * kGiB)), "");
  EXPECT_EQ(tags(sleeper().gpu(0.8, 64 * kGiB)), "gpu-util-bound gpu-memory-bound");
}

TEST(Verdicts, SharedPagesDoNotFillMemoryWherePssIsKnown) {
  EXPECT_EQ(tags(Machine().cpu(0, 0, 12).gauge(".rss_bytes", 120 * kGiB).gauge(".pss_bytes", 12 * kGiB)), "");
}

TEST(Verdicts, AStaleOrMissingPssDoesNotHideFullMemory) {
  const auto with = [](double processes, const Course& rss, const Course& pss) {
    return Machine().cpu(0, 0, processes).gauge(".rss_bytes", rss).gauge(".pss_bytes", pss);
  };
  EXPECT_EQ(tags(with(6, switching(2, kMiB, 90 * kGiB), kMiB)), "memory-bound");
  EXPECT_EQ(tags(with(1, 90 * kGiB, kMiB)), "memory-bound");
  EXPECT_EQ(tags(with(6, 90 * kGiB, 0)), "memory-bound");
  EXPECT_EQ(tags(with(6, 90 * kGiB, switching(40, kUnknown, 89 * kGiB))), "memory-bound");
}

TEST(Verdicts, EachProcessHasTheAddressSpaceLimitToItself) {
  const auto limited = [](double processes, double bytes) {
    Machine machine = Machine().cpu(0, 0, processes).gauge(".rss_bytes", bytes);
    machine.description.levels[Level::kProcess].address_space_bytes = 500 << 20;
    return machine;
  };
  EXPECT_EQ(tags(limited(6, 600 * kMiB)), "");
  EXPECT_EQ(summary_of({limited(6, 600 * kMiB).lasting(2)}).memory_bytes.capacity, 3000 * kMiB);
  EXPECT_EQ(summary_of({limited(600, kGiB).lasting(2)}).memory_bytes.capacity, 100 * kGiB);
  EXPECT_EQ(evidence(limited(1, 450 * kMiB)), "It held 450 MiB of 500 MiB on average (90%).");
}

TEST(Verdicts, EachDeviceIsJudgedAgainstItsOwnSize) {
  const Machine machine = sleeper().gpu(0.7, 15 * kGiB).gpu(0.7, 15 * kGiB, 16 * kGiB);
  EXPECT_EQ(evidence(machine), "It held 15 GiB of the 16 GiB of GPU 1 on average (94%).");
  EXPECT_EQ(tags(sleeper().gpu(0, 0, 16 * kGiB).gpu(0.7, 15 * kGiB)), "");
}

TEST(Verdicts, WaitingForStorage) {
  const Machine dd = Machine().cpu(switching(10, 1, 0), switching(10, 1, 0)).writes(switching(10, 900 * kMiB, 0), 900);
  EXPECT_EQ(tags(dd), "io-bound");
  const Machine syncs = Machine().cpu(0.03, 0.03).writes(200 * 4096, 200);
  EXPECT_EQ(evidence(syncs), "It wrote 800 KiB/s in 200 calls a second and kept only 0.03 CPUs busy.");
  EXPECT_EQ(tags(Machine().cpu(3, 0.1, 33).reads(30 * kMiB, 30)), "io-bound");
  Machine node(64, "a", Level::kSystem);
  EXPECT_EQ(tags(node.counter(".cpu_seconds", 2).counter(".io_wait_seconds", 9).reads(kGiB, 900)), "io-bound");
}

TEST(Verdicts, NotAllTrafficIsWaitedFor) {
  EXPECT_EQ(tags(Machine().cpu(0.01, 0.01).writes(80'000, 1000)), "") << "a log";
  EXPECT_EQ(tags(sleeper().writes(switching(1, kGiB, 0), 1)), "") << "a file, and then sleep";
  EXPECT_EQ(tags(loop().reads(100 * kMiB, 100)), "one-thread-bound") << "a parser";
  EXPECT_EQ(tags(Machine().cpu(8, 0.6, 25).writes(20 * kMiB, 5000)), "") << "a build";
  EXPECT_EQ(tags(Machine().cpu(0.84, 0.3, 5).writes(661 * 1024, 165)), "") << "a small build";
  EXPECT_EQ(tags(Machine().cpu(0.24, 0.1, 5).writes(240 * 1024, 60)), "") << "the same on a crowded node";
  EXPECT_EQ(tags(Machine().cpu(0.92, 0.25, 5).reads(734 * 1024, 900)), "") << "a pool that imports";
  EXPECT_EQ(tags(sleeper().reads(kGiB, 100).gpu(0.95, kGiB)), "gpu-util-bound") << "a loader that keeps up";
}

TEST(Verdicts, ALoaderThatCannotKeepUp) {
  const Machine workers = Machine().cpu(4.3, 1, 5).gpu(0.3, kGiB);
  EXPECT_EQ(tags(workers), "gpu-starved");
  EXPECT_EQ(evidence(workers), "GPU 0 was only 30% busy, while a process kept a CPU busy for 100% of the time.");
  EXPECT_EQ(tags(loop().gpu(0.3, kGiB)), "gpu-starved one-thread-bound");
  EXPECT_EQ(tags(Machine(4).cpu(4, 0.5, 9).gpu(0.3, kGiB)), "gpu-starved cpu-bound");
  EXPECT_EQ(tags(Machine().cpu(0.4, 0.1, 5).reads(80 * kMiB, 900).gpu(0.3, kGiB)), "gpu-starved io-bound");
}

TEST(Verdicts, AGpuWithIdleTimeIsNotAlwaysStarved) {
  EXPECT_EQ(tags(Machine().cpu(0.3, 0.3).gpu(0.3, kGiB)), "") << "a server that waits for requests";
  EXPECT_EQ(tags(loop().gpu(0.3, kGiB).gauge("gpu0.utilization_ratio", 1)), "") << "a neighbour has the rest";
  EXPECT_EQ(tags(Machine().cpu(4, 1, 5).gpu(switching(27, 0, 1), switching(27, 0, kGiB))), "") << "a late start";
}

TEST(Verdicts, HealthyTrainingOnOneGpuOfEightWithASpinningFeeder) {
  Machine machine = loop().gpu(0.95, 40 * kGiB);
  for (int other = 1; other < 8; ++other) machine.gpu(0, 0);
  EXPECT_EQ(tags(machine), "gpu-util-bound");
  EXPECT_EQ(evidence(machine), "GPU 0 was 95% busy on average, and 7 more went unused.");
  EXPECT_EQ(tags(loop().gpu(0.7, kGiB)), "");
}

TEST(Verdicts, OnlyTheTimeBeforeTheGpuWorksCountsAgainstItsFeeder) {
  EXPECT_EQ(tags(loop().gpu(switching(27, 0, 1), switching(27, 0, kGiB))), "");
  EXPECT_EQ(tags(loop().gpu(switching(50, 0, 1), switching(50, 0, kGiB))), "one-thread-bound");
}

TEST(Verdicts, AnIdleAllocation) {
  EXPECT_EQ(evidence(sleeper().gpu(switching(30, 0, 1), 4 * kGiB)),
            "It held 4 GiB on GPU 0 and left it idle for 50% of the time.");
  EXPECT_EQ(tags(sleeper().gpu(switching(29, 0, 1), 4 * kGiB)), "");
  EXPECT_EQ(tags(sleeper().gpu(0, 0.1 * kGiB)), "");
  EXPECT_EQ(tags(loop().gpu(0, kGiB)), "gpu-allocated-but-not-used one-thread-bound");
  EXPECT_EQ(tags(loop().gpu(1, kGiB).gpu(0, kGiB)), "gpu-allocated-but-not-used");
}

TEST(Verdicts, Throttled) {
  const Machine hot =
      sleeper().gpu(0.9, kGiB).gauge("gpu0.throttled", switching(30, 0, 1)).gauge("gpu0.temperature_celsius", 88);
  EXPECT_EQ(tags(hot), "throttled gpu-util-bound");
  EXPECT_EQ(evidence(hot), "Heat or a power limit slowed GPU 0 for 50% of the time, at up to 88 C.");
  EXPECT_EQ(tags(sleeper().gpu(0.7, kGiB).gauge("gpu0.throttled", switching(3, 1, 0))), "");
  EXPECT_EQ(tags(sleeper().gpu(0, 0).gauge("gpu0.throttled", 1)), "");
  EXPECT_EQ(tags(Machine(2).cpu(2, 2).counter(".throttled_seconds", 3)), "throttled cpu-bound");
  EXPECT_EQ(tags(Machine(hot).counter(".throttled_seconds", 1)), "throttled gpu-util-bound");
}

TEST(Verdicts, UnevenDevices) {
  EXPECT_EQ(evidence(sleeper().gpu(0.95, kGiB).gpu(0.4, kGiB)), "GPU 0 was 95% busy and GPU 1 only 40%.");
  EXPECT_EQ(tags(sleeper().gpu(0.75, kGiB).gpu(0.6, kGiB)), "");
  EXPECT_EQ(tags(sleeper().gpu(0.2, kGiB).gpu(0.1, kGiB)), "");
  EXPECT_EQ(tags(Machine(64, "a", Level::kUser).gpu(0.95, kGiB).gpu(0.4, kGiB)), "");
  EXPECT_EQ(tags(sleeper().gauge(".rank_count", 2).gpu(1, kGiB).gpu(0, kGiB)),
            "gpu-allocated-but-not-used uneven-ranks");
}

TEST(Verdicts, UnevenRanks) {
  const auto ranks = [](double count, double busiest, double idlest) {
    return Machine()
        .cpu(3, busiest, 5)
        .gauge(".rank_count", count)
        .counter(".busiest_rank_cpu_seconds", busiest)
        .counter(".idlest_rank_cpu_seconds", idlest);
  };
  EXPECT_EQ(evidence(ranks(4, 1, 0.4)), "The busiest rank used 1 CPU and the idlest only 0.4.");
  EXPECT_EQ(tags(ranks(4, 1, 0.9)), "");
  EXPECT_EQ(tags(ranks(4, 0.5, 0.1)), "");
  EXPECT_EQ(tags(ranks(1, 1, 0)), "");
  const auto crowded = [&](double idlest) { return ranks(2, 0.72, idlest).gauge(".busiest_wanted_cpus", 1); };
  EXPECT_EQ(evidence(crowded(0.1)), "The busiest rank used 0.72 CPUs and the idlest only 0.1.");
  EXPECT_EQ(tags(crowded(0.45)), "") << "even ranks that take turns";
  EXPECT_EQ(tags(ranks(4, 1, 0.4).gpu(0.7, kGiB)), "");
}

TEST(Verdicts, UnevenNodes) {
  const auto node = [](const std::string& name, int cpus, double busy, double seconds = 60) {
    return Machine(cpus, name, Level::kSlurm).cpu(busy, std::min(busy, 1.0), cpus).lasting(seconds);
  };
  EXPECT_EQ(summary_of({node("a", 8, 8), node("b", 8, 0)}).verdicts.at(0).evidence,
            "The job kept 100% of its CPUs busy on a and only 0% on b.");
  EXPECT_EQ(tags(summary_of({node("a", 8, 8), node("b", 2, 2)})), "cpu-bound");
  EXPECT_EQ(tags(summary_of({node("a", 8, 4), node("b", 8, 0, 5)})), "");
}

TEST(Verdicts, FollowTheThresholds) {
  EXPECT_EQ(tags(summarize({loop(2).lasting(9)}, Level::kProcess, {{}}, {.cpu_ratio = 0.4})), "cpu-bound");
  EXPECT_EQ(tags(summarize({loop(2).lasting(9)}, Level::kProcess, {{}}, {.min_seconds = 10})), "");
}

}  // namespace
}  // namespace gauger::profile::made_up
