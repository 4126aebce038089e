#include <gtest/gtest.h>

#include <random>

#include "made_up.h"
#include "support/errors.h"

namespace gauger::profile::made_up {
namespace {

constexpr std::size_t kSmallBudget = 64 << 10;

Description description_of_noise() {
  Machine machine;
  machine.description.interval = Duration{100};
  machine.description.own_collectors = {"own"};
  return machine.counter(".cpu_seconds", 0)
      .gauge(".rss_bytes", 0)
      .gauge("own.level", 0)
      .counter("own.late", 0)
      .description;
}

// With uneven steps, gaps, marks, unknown values, and a counter that starts late and high, and ends early.
std::vector<Row> noise(unsigned seed, int count) {
  std::mt19937 random(seed);
  const auto draw = [&] { return static_cast<double>(random() % 100'000) / 100'000; };
  std::vector<Row> rows;
  Row row{.monotonic = 5000};
  double cpu = 0;
  double late = 1e6;
  for (int index = 0; index < count; ++index) {
    const double step = draw() < 0.002 ? 1 + 20 * draw() : 0.05 + 0.1 * draw();
    row.monotonic += step;
    ++(draw() < 0.001 ? row.marks : row.ticks);
    cpu += step * (index / 50 == 7 ? 8 : index / 50 == 11 ? 0 : 1 + draw());
    late += std::floor(100 * draw());
    const bool has_late = index > count / 10 && index < count / 3 && draw() < 0.5;
    row.values = {cpu, 1 + 1000 * draw(), draw() < 0.3 ? kUnknown : draw() - 0.5, has_late ? late : kUnknown};
    rows.push_back(row);
  }
  return rows;
}

Recording recorded(const std::vector<Row>& rows, std::size_t budget) {
  Recording recording(budget);
  recording.describe(description_of_noise());
  for (const Row& row : rows) recording.add(row);
  return recording;
}

void expect_same(const Spread& merged, const Spread& whole) {
  EXPECT_NEAR(*merged.mean, *whole.mean, 1e-7);
  EXPECT_EQ(merged.lowest, whole.lowest);
  EXPECT_EQ(merged.highest, whole.highest);
}

TEST(Recording, MergingKeepsTotalsMeansExtremesAndGaps) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<Row> rows = noise(seed, 3000 + 300 * static_cast<int>(seed));
    const Recording small = recorded(rows, kSmallBudget);
    ASSERT_LT(small.rows().size(), rows.size() / 8);
    const Summary merged = summary_of({small});
    const Summary whole = summary_of({recorded(rows, 1 << 30)});
    EXPECT_EQ(merged.wall_seconds, whole.wall_seconds);
    EXPECT_EQ(merged.samples, whole.samples);
    EXPECT_NEAR(*merged.cpu_seconds, rows.back().values[0] - rows.front().values[0], 1e-7);
    EXPECT_NEAR(*merged.cpus.highest, 8, 1e-6);
    EXPECT_EQ(merged.cpus.lowest, 0);
    EXPECT_LT(whole.nodes[0].covered_ratio, 1);
    EXPECT_NEAR(merged.nodes[0].covered_ratio, whole.nodes[0].covered_ratio, 1e-9);
    expect_same(merged.memory_bytes, whole.memory_bytes);
    expect_same(merged.columns[0].spread, whole.columns[0].spread);
    EXPECT_EQ(merged.columns[1].total, whole.columns[1].total);
    EXPECT_NEAR(*merged.columns[1].spread.mean, *whole.columns[1].spread.mean, 1e-6);
  }
}

TEST(Recording, TheTimeBetweenOldMarksKeepsItsOwnFigures) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<Row> rows = noise(seed, 8000);
    const Profile small{recorded(rows, kSmallBudget)};
    const Profile large{recorded(rows, 1 << 30)};
    double from = rows.front().monotonic;
    for (std::size_t index = 1; index < rows.size(); ++index) {
      if (rows[index].marks == rows[index - 1].marks) continue;
      const std::vector<Window> cell{{std::exchange(from, rows[index].monotonic), rows[index].monotonic}};
      EXPECT_NEAR(*summary_of(small, cell).cpu_seconds, *summary_of(large, cell).cpu_seconds, 1e-8);
      expect_same(summary_of(small, cell).memory_bytes, summary_of(large, cell).memory_bytes);
    }
    EXPECT_GT(from, rows.front().monotonic);
  }
}

TEST(Recording, StaysInItsBudgetWithRecentRowsWholeAndOldOnesEven) {
  Recording recording(kSmallBudget);
  recording.describe(description_of_noise());
  std::size_t most = 0;
  for (int index = 0; index < 200'000; ++index) {
    recording.add({.monotonic = index / 8.0, .values = {index * 1.0, 5, kUnknown, kUnknown}});
    most = std::max(most, recording.bytes());
  }
  EXPECT_LE(most, kSmallBudget);
  const std::vector<Row>& rows = recording.rows();
  for (std::size_t index = 2; index < 12; ++index) {
    EXPECT_EQ(rows[index + 1].monotonic - rows[index].monotonic, rows[2].monotonic - rows[1].monotonic);
    EXPECT_EQ(rows[index].values[1], 5);
    EXPECT_FALSE(is_known(rows[index].values[2]) || is_known(rows[index].values[3]));
  }
  EXPECT_EQ(rows.back().monotonic - rows[rows.size() - 81].monotonic, 10);
}

TEST(Recording, MarksAloneCannotOutgrowTheBudget) {
  Recording recording(kSmallBudget);
  recording.describe(description_of_noise());
  for (int index = 0; index < 50'000; ++index) {
    recording.add({.monotonic = index / 1000.0, .marks = index, .values = {index * 1.0, 5, 0, 0}});
    ASSERT_LE(recording.bytes(), kSmallBudget);
  }
  EXPECT_EQ(summary_of({recording}).cpu_seconds, 49'999);
}

TEST(Recording, ItsRowsMakeACopy) {
  const Recording original = recorded(noise(1, 5000), kSmallBudget);
  const Recording copy = recorded(original.rows(), kSmallBudget);
  EXPECT_EQ(copy.rows().size(), original.rows().size());
  expect_same(summary_of({copy}).cpus, summary_of({original}).cpus);
}

TEST(Recording, AWindowInsideMergedRowsSaysSo) {
  const Recording recording = recorded(noise(1, 8000), kSmallBudget);
  const auto merged = std::ranges::find_if(recording.rows(), [](const Row& row) { return !row.merged.empty(); });
  const Summary summary = summary_of({recording}, {{merged->monotonic - 0.02, merged->monotonic - 0.01}});
  EXPECT_NE(summary.notes.back().find("have been merged"), std::string::npos);
}

TEST(Recording, RefusesRowsThatDoNotFitAndKeepsTimeInOrder) {
  Recording recording = Machine().gauge("x", 1).at({5});
  EXPECT_EQ(test::error_of([&] { recording.add({.values = {1, 2}}); }), "a row does not fit the 1 column of its node");
  EXPECT_THROW(recording.add({.values = {1}, .merged = {1}}), Error);
  EXPECT_THROW(recording.add({.monotonic = kUnknown, .values = {1}}), Error);
  recording.add({.monotonic = 4, .values = {1}});
  EXPECT_EQ(recording.rows().back().monotonic, 5);
}

TEST(Recording, NotesAreKeptOnceAndBounded) {
  Recording recording;
  for (int index = 0; index < 1000; ++index) recording.note(std::to_string(index / 2) + std::string(5000, 'x'));
  ASSERT_EQ(recording.notes().size(), 101);
  EXPECT_EQ(recording.notes()[1], "1" + std::string(999, 'x'));
  EXPECT_EQ(recording.notes().back(), "There were more notes, which are left out.");
}

}  // namespace
}  // namespace gauger::profile::made_up
