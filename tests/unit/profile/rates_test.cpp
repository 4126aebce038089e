#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"
#include "made_up.h"

namespace gauger::profile::made_up {
namespace {

using Numbers = std::vector<double>;

// So that unknown values compare equal.
constexpr double kGap = -1;
Numbers shown(const Table& table, const std::string& name) {
  Numbers values = column(table, name);
  for (double& value : values) value = is_known(value) ? std::round(value * 1e6) / 1e6 : kGap;
  return values;
}

Machine full_machine() {
  Machine machine(2);
  machine.description.own_collectors = {"queue"};
  machine.counter("queue.jobs", 3)
      .gauge(".pss_bytes", kGiB)
      .gauge("gpu0.power_watts", 300)
      .gauge("gpu1.power_watts", 100);
  machine.counter("network.sent_bytes", 8).counter("network.received_bytes", 9).writes(4096, 2);
  machine.counter("network.sent_packets", 6).counter("network.received_packets", 7);
  return machine.gpu(0.5, kGiB).gpu(1, 3 * kGiB).cpu(1, 1).gauge(".rss_bytes", 2 * kGiB);
}

TEST(Rates, HaveAColumnForNoMoreCpusThanANodeCanHave) {
  const auto last_column = [](double cpus) {
    Machine machine;
    machine.description.affinity.clear();
    machine.description.levels[Level::kProcess].cpus = cpus;
    return rates_of({machine.cpu(1, 1).at({7, 8})}, Level::kProcess).columns.back();
  };
  EXPECT_EQ(last_column(3), "cpu_util_2");
  EXPECT_EQ(last_column(kUnknown), "cpu_util_0");
  EXPECT_EQ(last_column(1e308), "cpu_util_8191");
}

TEST(Rates, HaveJumpersColumnsOrderAndUnits) {
  const Table table = rates_of({full_machine().at({7, 8})}, Level::kProcess);
  EXPECT_EQ(join(table.columns, " "),
            "time cpu_util_avg cpu_util_min cpu_util_max cpu_util_0 cpu_util_1 memory "
            "gpu_util_avg gpu_util_min gpu_util_max gpu_util_0 gpu_util_1 "
            "gpu_band_avg gpu_band_min gpu_band_max gpu_band_0 gpu_band_1 "
            "gpu_mem_avg gpu_mem_min gpu_mem_max gpu_mem_0 gpu_mem_1 io_read_count io_write_count io_read io_write "
            "net_bytes_sent net_bytes_recv net_packets_sent net_packets_recv "
            "gpu_power_avg gpu_power_0 gpu_power_1 pss queue_jobs");
  EXPECT_EQ(table.cells, (Numbers{8, 50, 50, 50, 50, 50, 2, 75,   50, 100, 50, 100, 25,  25,  25,  25, 25, 2,
                                  1, 3,  1,  3,  0,  2,  0, 4096, 8,  9,   6,  7,   200, 300, 100, 1,  3}));
}

TEST(Rates, TheSystemHasEachCoresOwn) {
  Machine machine(2, "a", Level::kSystem);
  machine.counter(".cpu_seconds", 1.25).counter(".cpu0.cpu_seconds", 0.25).counter(".cpu1.cpu_seconds", 1);
  EXPECT_EQ(rates_of({machine.lasting(1)}, Level::kSystem).cells, (Numbers{1, 62.5, 25, 100, 25, 100}));
}

TEST(Rates, MarksNearOtherRowsMakeNoSpikesAndLoseNoBytes) {
  const Course spike = [](double time) { return time == 1 || time == 1.99999 || time == 2.5 ? 1e8 : 0.0; };
  const Profile profile{Machine().writes(spike, 0).at({0, 1, 2, 3, 4}, {1.00001, 1.99999, 2.5, 2.50001})};
  const Table table = rates_of(profile, Level::kProcess);
  EXPECT_EQ(column(table, "time"), (Numbers{1.00001, 1.99999, 2.5, 3, 4}));
  double bytes = 0;
  double before = 0;
  for (std::size_t row = 0; row < 5; ++row) {
    const double time = column(table, "time")[row];
    EXPECT_LT(column(table, "io_write")[row], 2001);
    bytes += column(table, "io_write")[row] * (time - std::exchange(before, time));
  }
  EXPECT_NEAR(bytes, 3000, 1e-3);
}

TEST(Rates, ATwentyMillisecondSpanHasARow) {
  const Course burst = [](double time) { return time >= 1.99 && time < 2.01 ? 1.0 : 0.0; };
  const Profile profile{Machine(1).cpu(burst, burst).at({0, 1, 2, 3}, {1.99, 2.01})};
  EXPECT_EQ(shown(rates_of(profile, Level::kProcess), "cpu_util_avg"), (Numbers{0, 0, 100, 0}));
  EXPECT_EQ(shown(rates_of(profile, Level::kProcess, {1.99, 2.01}), "cpu_util_avg"), Numbers{100});
}

TEST(Rates, AWindowHasTheRowsAfterItsStartUpToItsEnd) {
  const Profile profile{Machine().cpu(1, 1).lasting(9)};
  EXPECT_EQ(column(rates_of(profile, Level::kProcess, {2, 4.5}), "time"), (Numbers{3, 4}));
  EXPECT_EQ(column(rates_of(profile, Level::kProcess, {2.5, 4}), "time"), (Numbers{3, 4}));
  EXPECT_EQ(column(rates_of(profile, Level::kProcess, {20, 30}), "cpu_util_avg"), Numbers{});
  EXPECT_EQ(column(rates_of(profile, Level::kProcess, {4, 2}), "time"), Numbers{});
}

TEST(Rates, AGapIsARowOfUnknowns) {
  const Table table = rates_of({Machine(1).cpu(1, 1).gauge(".rss_bytes", kGiB).at({0, 1, 9, 10})}, Level::kProcess);
  EXPECT_EQ(shown(table, "time"), (Numbers{1, 8, 9, 10}));
  EXPECT_EQ(shown(table, "cpu_util_avg"), (Numbers{100, kGap, 100, 100}));
  EXPECT_EQ(shown(table, "memory"), (Numbers{1, kGap, 1, 1}));
}

TEST(Rates, NodesAreMergedByTimeAndWeightAndADeadOneLeavesAGap) {
  const Recording small = Machine(2, "a").cpu(2, 1).gauge(".rss_bytes", kGiB).gpu(1, 1).lasting(5);
  const Recording large = Machine(6, "b")
                              .cpu(0, 0)
                              .gauge(".rss_bytes", 2 * kGiB)
                              .gpu(0.2, 1)
                              .gpu(0.2, 1)
                              .gpu(0.2, 1)
                              .at({0.25, 1.25, 2.25, 3.25});
  const Profile profile{small, large, Recording()};
  const Table table = rates_of(profile, Level::kProcess);
  EXPECT_EQ(shown(table, "time"), (Numbers{1, 2, 3, 4, 5}));
  EXPECT_EQ(shown(table, "cpu_util_avg"), (Numbers{25, 25, 25, kGap, kGap}));
  EXPECT_EQ(shown(table, "cpu_util_max"), (Numbers{100, 100, 100, kGap, kGap}));
  EXPECT_EQ(shown(table, "gpu_util_avg"), (Numbers{40, 40, 40, kGap, kGap}));
  EXPECT_EQ(shown(table, "gpu_util_3"), (Numbers{20, 20, 20, kGap, kGap}));
  EXPECT_EQ(shown(table, "memory"), (Numbers{3, 3, 3, kGap, kGap}));
  EXPECT_EQ(shown(rates_of(profile, Level::kProcess, {}, 0), "memory"), Numbers(5, 1));
  EXPECT_EQ(rates_of(profile, Level::kProcess, {}, 2).cells, Numbers{});
  EXPECT_THROW(rates_of(profile, Level::kProcess, {}, 3), UsageError);
}

TEST(Rates, TheTableGoesOnWhenTheFirstNodeEnds) {
  const Profile profile{Machine(1, "a").cpu(1, 1).lasting(2), Machine(1, "b").cpu(1, 1).lasting(4)};
  EXPECT_EQ(shown(rates_of(profile, Level::kProcess), "cpu_util_avg"), (Numbers{100, 100, kGap, kGap}));
}

Recording imported(const std::map<Level, Table>& tables, int cpus = 2) {
  return recording_of(Machine(cpus).description, tables);
}

TEST(Import, GivesATableBack) {
  const Table table = rates_of({full_machine().at({0, 1, 2, 3}, {2.25})}, Level::kProcess);
  const Table again = rates_of({imported({{Level::kProcess, table}})}, Level::kProcess);
  EXPECT_EQ(again.columns, table.columns);
  for (const std::string& name : table.columns) EXPECT_EQ(shown(again, name), shown(table, name)) << name;
}

TEST(Import, GivesReportsAndVerdicts) {
  const Table table{{"time", "cpu_util_avg", "memory", "gpu_util_avg", "gpu_mem_avg", "cell_index"},
                    {11, 90, 1, 0, 4, 0, 12, 70, 3, 1, 4, 0}};
  const Summary summary = summary_of({imported({{Level::kProcess, table}})});
  EXPECT_DOUBLE_EQ(*summary.cpu_seconds, 3.2);
  EXPECT_EQ(summary.peak_rss_bytes, 3 * kGiB);
  EXPECT_FALSE(summary.read_bytes);
  EXPECT_TRUE(summary.columns.empty());
  ASSERT_EQ(summary.verdicts.size(), 2);
  EXPECT_EQ(summary.verdicts[0].tag, "gpu-allocated-but-not-used");
  EXPECT_EQ(summary.verdicts[1].tag, "cpu-bound");
}

TEST(Import, KeepsExtraColumnsForEachLevel) {
  const std::vector<std::string> names{"time", "disk_queue", "fan", "process_count", "gpu_power_avg"};
  const Profile profile{
      imported({{Level::kProcess, {names, {1, 2, 3, 4, 5}}}, {Level::kSystem, {names, {1, 6, 7, 8, 9}}}})};
  EXPECT_EQ(rates_of(profile, Level::kProcess).columns, names);
  EXPECT_EQ(rates_of(profile, Level::kProcess).cells, (Numbers{1, 2, 3, 4, 5}));
  EXPECT_EQ(rates_of(profile, Level::kSystem).cells, (Numbers{1, 6, 7, 8, 9}));
  EXPECT_EQ(summarize(profile, Level::kSystem, {{}}, {}).columns.at(1).spread.mean, 7);
}

TEST(Import, SurvivesUnknownsAndUnsortedTimes) {
  const Table table{{"time", "memory", "io_read"},
                    {3, 3, 10, kUnknown, 9, 9, 1, 1, 10, 2, kUnknown, kUnknown, 3, 3, 10}};
  const Profile profile{imported({{Level::kProcess, table}})};
  EXPECT_EQ(shown(rates_of(profile, Level::kProcess), "memory"), (Numbers{1, kGap, 3}));
  EXPECT_EQ(summary_of(profile).read_bytes, 30);
  EXPECT_EQ(summary_of(profile).notes.size(), 1);
  EXPECT_EQ(summary_of({imported({{Level::kProcess, {}}})}).wall_seconds, 0);
  EXPECT_THROW(imported({{Level::kProcess, {{"memory"}, {1}}}}), Error);
}

TEST(Import, AMonitorThatCouldNotKeepItsRateHasNoGaps) {
  const Summary summary = summary_of({imported({{Level::kProcess, {{"time", "memory"}, {0, 1, 8, 1, 16, 1}}}})});
  EXPECT_EQ(summary.nodes[0].covered_ratio, 1);
  EXPECT_EQ(summary.samples, 3);
  EXPECT_EQ(summary.missed_samples, 14);
}

}  // namespace
}  // namespace gauger::profile::made_up
