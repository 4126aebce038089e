#include <gtest/gtest.h>

#include "made_up.h"
#include "profile/summary_json.h"
#include "support/errors.h"

namespace gauger::profile::made_up {
namespace {

using Lines = std::vector<std::string>;

TEST(Summary, ATwentyMillisecondCellGetsItsOwnCpuSeconds) {
  const Course burst = [](double time) { return time == 2.5 ? 1.0 : 0.0; };
  const Summary summary = summary_of({Machine().cpu(burst, burst).at({0, 1, 2, 3}, {2.5, 2.52})}, {{2.5, 2.52}});
  EXPECT_NEAR(*summary.cpu_seconds, 0.02, 1e-12);
  EXPECT_NEAR(*summary.cpus.mean, 1, 1e-9);
  EXPECT_EQ(summary.cpus.highest, summary.cpus.mean);
  EXPECT_EQ(summary.notes, Lines{});
}

TEST(Summary, CountersAreInterpolatedAndTimeBetweenWindowsIsLeftOut) {
  const Profile profile{Machine().cpu(switching(5, 1, 3), 1).writes(4096, 1).lasting(10)};
  const Summary summary = summary_of(profile, {{0.5, 1.75}, {8, 8.5}});
  EXPECT_EQ(summary.wall_seconds, 1.75);
  EXPECT_EQ(summary.cpu_seconds, 2.75);
  EXPECT_EQ(summary.written_bytes, 7168);
  EXPECT_EQ(summary.samples, 1);
  EXPECT_EQ(summary_of(profile, {{3, 6}, {1, 4}}).wall_seconds, 5);
  EXPECT_EQ(summary_of(profile).samples, 11);
}

TEST(Summary, CountsOfSamplesDoNotWrapRound) {
  Recording node;
  node.describe(Machine().description);
  node.add({.monotonic = 0});
  node.add({.monotonic = 1, .ticks = INT64_MAX, .missed = INT64_MAX});
  const Summary summary = summary_of({node, node});
  EXPECT_EQ(summary.samples, INT64_MAX);
  EXPECT_EQ(summary.missed_samples, INT64_MAX);
}

TEST(Summary, MeansAreWeightedByTime) {
  const Summary summary = summary_of({Machine().gauge(".rss_bytes", switching(1, 10, 50)).at({0, 1}, {1.125, 1.25})});
  EXPECT_DOUBLE_EQ(*summary.memory_bytes.mean, 18);
  EXPECT_EQ(summary.memory_bytes.lowest, 10);
  EXPECT_EQ(summary.peak_rss_bytes, 50);
}

TEST(Summary, AGaugeIsNotCarriedOverAGapButACounterIsExactAcrossIt) {
  const Profile profile{Machine().cpu(1, 1).gauge(".rss_bytes", switching(1, 10, 50)).at({0, 1, 10})};
  const Summary summary = summary_of(profile);
  EXPECT_EQ(summary.memory_bytes.mean, 30);
  EXPECT_EQ(summary.cpu_seconds, 10);
  EXPECT_EQ(summary.notes, Lines{"Samples cover 20% of the time; means and peaks are of that part."});
  EXPECT_FALSE(summary_of(profile, {{3, 5}}).peak_rss_bytes);
}

TEST(Summary, StepsOfTenMillisecondsMakeNoExtremes) {
  Machine machine;
  machine.description.interval = Duration{10};
  Recording recording;
  recording.describe(machine.counter(".cpu_seconds", 0).description);
  for (int tick = 0; tick < 500; ++tick) {
    recording.add({.monotonic = tick * 0.01, .values = {std::floor(tick * 0.5) * 0.01}});
    recording.add({.monotonic = tick * 0.01 + 1e-6, .values = {std::floor(tick * 0.5 + 0.5) * 0.01}});
  }
  const Spread cpus = summary_of({recording}).cpus;
  EXPECT_NEAR(*cpus.lowest, 0.5, 0.05);
  EXPECT_NEAR(*cpus.highest, 0.5, 0.05);
}

TEST(Summary, ThePeakOfNodesIsOfTheirSumByTime) {
  const Recording early =
      Machine(4, "a").cpu(switching(5, 4, 1), 1).gauge(".rss_bytes", switching(4, 100, 10)).lasting(10);
  const Recording late =
      Machine(8, "b").cpu(1, 1).gauge(".rss_bytes", switching(6, 20, 200)).at(Machine::seconds_from(-0.5, 10.5));
  const Summary summary = summary_of({early, late}, {{0, 10}});
  EXPECT_EQ(summary.peak_rss_bytes, 210);
  EXPECT_EQ(summary.memory_bytes.lowest, 30);
  EXPECT_EQ(summary.cpu_seconds, 35);
  EXPECT_EQ(summary.cpus.highest, 5);
  EXPECT_EQ(summary.cpus.capacity, 12);
  EXPECT_EQ(summary.nodes[1].peak_rss_bytes, 200);
}

TEST(Summary, LeavesOutTheNotesOfAnotherLevel) {
  Profile profile{Machine(4, "a").cpu(1, 1).lasting(10)};
  profile[0].note("Some I/O at the user level is unavailable");
  profile[0].note("Some I/O at the process level is unavailable");
  EXPECT_EQ(summary_of(profile).notes, Lines{"Some I/O at the process level is unavailable"});
}

TEST(Summary, NamesTheNodesThatCoverPartOfTheTimeOrNone) {
  Profile profile{Machine(4, "a").cpu(1, 1).lasting(10), Machine(4, "b").cpu(1, 1).lasting(4), Recording()};
  profile[2].describe({.node = "c"});
  for (Recording& recording : profile) recording.note("Said by all.");
  const Summary summary = summary_of(profile);
  EXPECT_EQ(summary.cpu_seconds, 14);
  EXPECT_EQ(summary.nodes[1].covered_ratio, 0.4);
  EXPECT_FALSE(summary.nodes[2].cpu_seconds);
  EXPECT_EQ(summary.notes, (Lines{"Said by all.", "b: Samples cover 40% of the time; means and peaks are of that part.",
                                  "c: No samples arrived, so its use is left out."}));
}

TEST(Summary, UnknownIsNeverZero) {
  const Profile profile{
      Machine().cpu(1, 1).counter(".read_bytes", kUnknown).gauge(".rss_bytes", 0).gpu(kUnknown, kGiB).lasting(5)};
  const Summary summary = summary_of(profile);
  EXPECT_FALSE(summary.read_bytes || summary.written_bytes || summary.sent_bytes || summary.energy_joules);
  EXPECT_FALSE(summary.gpu_utilization_ratio.mean || summary.devices[0].throttled_ratio || summary.peak_rss_bytes);
  EXPECT_TRUE(summary.notes.at(0).starts_with("No sample found a process"));
  EXPECT_FALSE(summary_of(profile, {{20, 30}}).cpu_seconds);
  EXPECT_FALSE(summary_of(profile, {}).cpu_seconds);
  EXPECT_FALSE(summary_of({Machine().cpu(1, 1).at({1})}).cpus.mean);
}

TEST(Summary, DevicesThatTheLevelDidNotUseAreLeftOutOfItsFigures) {
  Machine machine;
  machine.gpu(0.5, kGiB).gpu(0, 0).gpu(1, 3 * kGiB, 40 * kGiB);
  const Summary summary =
      summary_of({machine.counter(".gpu0.energy_joules", 100).counter(".gpu1.energy_joules", 7).lasting(5)});
  EXPECT_FALSE(summary.devices[1].used);
  EXPECT_EQ(summary.gpu_utilization_ratio.mean, 0.75);
  EXPECT_EQ(summary.gpu_memory_bytes.highest, 4 * kGiB);
  EXPECT_EQ(summary.gpu_memory_bytes.capacity, 120 * kGiB);
  EXPECT_EQ(summary.energy_joules, 500);
}

TEST(Summary, SaysWhatFellSilentAndTakesPowerOverTheKnownTime) {
  Machine machine;
  machine.description.own_collectors = {"queue"};
  machine.gpu(1, kGiB).counter(".gpu0.energy_joules", switching(1, 366, kUnknown));
  const Profile profile{machine.counter("queue.jobs", switching(2, 5, kUnknown)).lasting(4)};
  const Summary summary = summary_of(profile);
  EXPECT_EQ(summary.energy_joules, 366);
  EXPECT_EQ(summary.power_watts, 366);
  EXPECT_TRUE(summary.energy_is_partial);
  EXPECT_EQ(summary.notes, (Lines{"The figures of GPU 0 cover only 25% of the time.",
                                  "The total of queue.jobs covers only 50% of the time."}));
  EXPECT_FALSE(summary_of(profile, {{0, 1}}).energy_is_partial);
  EXPECT_EQ(summary_of(profile, {{0, 1}}).notes, Lines{});
}

TEST(Summary, EnergyIsPartialIfAUsedDeviceTellsNone) {
  const Summary summary =
      summary_of({Machine().gpu(1, kGiB).gpu(1, kGiB).counter(".gpu0.energy_joules", 9).lasting(4)});
  EXPECT_TRUE(summary.energy_is_partial);
  EXPECT_EQ(summary.notes.size(), 1);
}

TEST(Summary, HasPssAndTheNumberOfProcesses) {
  const Summary summary = summary_of({Machine().cpu(0, 0, 6).gauge(".pss_bytes", switching(1, 0, kGiB)).lasting(4)});
  EXPECT_EQ(summary.pss_bytes.mean, kGiB);
  EXPECT_EQ(summary.peak_processes, 6);
}

TEST(Summary, ANodeNeverUsesMoreCpusThanItHas) {
  const Course steps = [](double time) { return time == 0.5 ? 3.1 : 1.0; };
  const Profile profile{Machine(2, "a", Level::kSystem).counter(".cpu_seconds", steps).at({0, 1}, {0.5, 0.512})};
  const Summary cell = summary_of(profile, {{0.5, 0.512}});
  EXPECT_EQ(cell.cpus.mean, 2);
  EXPECT_EQ(cell.cpus.highest, 2);
  EXPECT_NEAR(*cell.cpu_seconds, 0.024, 1e-12);
  EXPECT_TRUE(cell.notes.at(0).starts_with("The kernel counts a node's CPU time in steps"));
  EXPECT_EQ(summary_of(profile).notes, Lines{});
}

TEST(Summary, ABusyDeviceIsUsedThoughItsProcessesAreHidden) {
  EXPECT_TRUE(summary_of({Machine(4, "a", Level::kSystem).gpu(0.5, 0).lasting(2)}).devices[0].used);
}

TEST(Summary, RefusesALevelThatWasNotSampled) {
  EXPECT_EQ(test::error_of([] { summarize({Machine().lasting(1)}, Level::kUser, {{}}, {}); }),
            "the level 'user' was not sampled, only process");
}

TEST(Summary, JsonFlattensDevicesAndColumns) {
  Machine machine;
  machine.description.own_collectors = {"queue"};
  std::string text;
  JsonWriter json(text);
  write_members(json.open('{'), summary_of({machine.gpu(0.5, 1).counter("queue.jobs", 3).lasting(2)}));
  for (const std::string_view part :
       {R"({"level":"process","simulated":false,"wall_seconds":2,"cpu_seconds":null,)",
        R"("devices":[{"node":"a","uuid":"uuid","index":0,"vendor":"nvidia","model":"H100",)",
        R"("columns":[{"name":"queue.jobs","kind":"counter","unit":"",)",
        R"("spread":{"mean":3,"lowest":3,"highest":3,"capacity":null},"total":6}],"verdicts":[],"notes":[])"}) {
    EXPECT_NE(text.find(part), std::string::npos) << part << " in " << text;
  }
}

}  // namespace
}  // namespace gauger::profile::made_up
