#include <gmock/gmock.h>

#include <random>

#include "views/chart.h"
#include "views/profile_csv.h"
#include "views/profile_html.h"
#include "views/profile_text.h"

namespace gauger::views {
namespace {

using profile::kUnknown;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kGibibyte = 1 << 30;

std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  std::ranges::transform(axis.marks, std::back_inserter(labels), &Axis::Mark::label);
  return labels;
}

std::string drawn(const Trace& trace) {
  return chart_html({.across = elapsed_axis(1), .limits = {{0, 10}}, .series = {{.trace = trace}}});
}

// A row each second, of memory that changes at random.
profile::Recording node_named(const std::string& name, int seconds) {
  profile::Recording recording;
  recording.describe({.node = name,
                      .interval = std::chrono::seconds{1},
                      .levels = {{profile::Level::kProcess, {.cpus = 1}}},
                      .columns = {{"process.rss_bytes"}}});
  std::mt19937 random(seconds);
  for (int second = 0; second <= seconds; ++second) {
    recording.add({.monotonic = 1.0 * second, .ticks = second, .values = {1.0 * static_cast<double>(random())}});
  }
  return recording;
}

std::string report_of(const profile::Profile& nodes, double seconds) {
  profile::Settings settings = profile::read_settings({}, "");
  settings.default_subsets = {"mem"};
  return profile_html({.program = "train", .window = {0, seconds}}, nodes, settings);
}

TEST(Axis, HasAFewRoundMarks) {
  EXPECT_THAT(labels_of(axis_between(0, 100)), ElementsAre("0", "20", "40", "60", "80", "100"));
  EXPECT_THAT(labels_of(axis_around(0.01, 0.27)), ElementsAre("0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(labels_of(axis_around(-800, 2500)), ElementsAre("-1k", "0", "1k", "2k", "3k"));
  EXPECT_THAT(labels_of(axis_around(0, 0)), ElementsAre("0", "1"));
  EXPECT_THAT(labels_of(elapsed_axis(0.021)), ElementsAre("0", "5ms", "10ms", "15ms", "20ms"));
  EXPECT_THAT(labels_of(elapsed_axis(100)), ElementsAre("0", "30s", "1m", "1m 30s"));
  EXPECT_THAT(labels_of(elapsed_axis(9 * kDay)), ElementsAre("0", "2d", "4d", "6d", "8d"));
}

TEST(Axis, HoldsValuesOfAnySize) {
  for (int power = -290; power <= 290; ++power) {
    const double highest = 1.7 * std::pow(10, power);
    const Axis axis = axis_around(-highest / 3, highest);
    EXPECT_GE(axis.high, highest);
    EXPECT_LE(axis.low, -highest / 3);
    EXPECT_THAT(axis.marks.size(), testing::AllOf(testing::Ge(2), testing::Le(7)));
  }
}

TEST(Trace, WeighsByTimeAndKeepsAShortPeak) {
  constexpr double kSlice = 1.0 / Trace::kSlices;
  Trace trace;
  trace.add(0, 0.99 * kSlice, 1, kUnknown, kUnknown);
  trace.add(0.99 * kSlice, kSlice, 101, 101, 101);
  const Trace::Slice& first = trace.slices().front();
  EXPECT_NEAR(first.mean, 2, 1e-9);
  EXPECT_EQ(first.lowest, 1);
  EXPECT_EQ(first.highest, 101);
}

TEST(Chart, BreaksItsLineAndShadesWhereNothingIsKnown) {
  Trace trace;
  trace.add(0, 0.25, 5, 5, 5);
  trace.add(0.25, 0.5, kUnknown, kUnknown, kUnknown);
  trace.add(0.5, 1, 99, 99, 99);
  EXPECT_THAT(drawn(trace), HasSubstr(R"(d="M0 500 150 500M300 0 600 0")"));
  EXPECT_THAT(drawn(trace), HasSubstr(R"(class="gap" d="M150 0H300V1000H150Z")"));
  trace.add(0.25, 0.5, 0, 0, 0);
  EXPECT_THAT(drawn(trace), Not(HasSubstr("gap")));
}

TEST(Page, KeepsEveryTextAsText) {
  const std::string hostile = "\"><img src=x>{{{title}}}\x1b";
  Page page(hostile, hostile, hostile);
  page.add_warning(hostile);
  page.add_facts({{hostile, hostile, hostile}});
  page.add_finding(hostile, hostile, hostile);
  page.add_grid({hostile, {{hostile}}, {{hostile}}});
  page.add_charts({{hostile, hostile, {.marks = {{0, hostile}}}, {}, {{hostile, hostile}, {hostile}}}});
  page.add_list({hostile});
  page.add_remark(hostile);
  EXPECT_THAT(page.html(), HasSubstr("&quot;&gt;&lt;img src=x&gt;{{{title}}}\\x1b"));
  EXPECT_THAT(page.html(), Not(testing::AnyOf(HasSubstr("<img"), HasSubstr("\x1b"))));
}

TEST(ProfileHtml, DoesNotGrowWithTheRun) {
  const std::size_t hour = report_of({node_named("a", kHour)}, kHour).size();
  EXPECT_LT(report_of({node_named("a", kDay)}, kDay).size(), hour * 11 / 10);
}

TEST(ProfileHtml, HasALineForEachNodeWhichEndsWhereItsRowsDo) {
  profile::Recording silent;
  silent.describe({.node = "silent"});
  const std::string html = report_of({node_named("whole", 100), node_named("half", 50), silent}, 100);
  EXPECT_THAT(html, testing::ContainsRegex(R"(<title>whole</title>[^g]* 600 [0-9]+"/></g>)"));
  EXPECT_THAT(html, testing::ContainsRegex(R"(<title>half</title>[^g]* 300 [0-9]+"/></g>)"));
  EXPECT_THAT(html, testing::ContainsRegex(R"(<title>silent</title>[^g]*d=""/></g>)"));
}

TEST(ProfileText, IsAlignedAndLeavesOutWhatIsUnknown) {
  ProfiledRun run{.program = "train\x1b", .exit_code = 3};
  run.summary = {.wall_seconds = 200,
                 .cpu_seconds = 0.0123,
                 .peak_rss_bytes = 1.5 * kGibibyte,
                 .written_bytes = 1000,
                 .samples = 2000,
                 .missed_samples = 2,
                 .cpus = {.mean = 0.5, .highest = 1, .capacity = 8},
                 .memory_bytes = {.mean = kGibibyte, .capacity = 64 * kGibibyte},
                 .columns = {{{"queue.done", profile::Column::Kind::kCounter, "jobs"}, {6.25, 0, 12}, 1250}},
                 .verdicts = {{"tag", "Evidence.", "Advice."}},
                 .notes = {"one\nline"}};
  EXPECT_EQ(profile_text(run), R"(
gauger: train\x1b exited with status 3
  Time          3m 20s  2,000 samples, 2 missed
  CPU          12.3 ms  0.50 of 8 CPUs on average, 1.00 at most
  Peak memory  1.5 GiB  1 GiB on average, of 64 GiB
  Disk         1,000 B  1,000 B written

  COLUMN      MEAN  LOWEST  HIGHEST  UNIT    TOTAL
  queue.done  6.25       0       12  jobs/s  1,250

  tag: Evidence.
    Advice.

  Note: one\x0aline
)");
}

TEST(ProfileText, TellsASumOfRssFromPssAndPartialEnergyFromWhole) {
  const std::string text = profile_text({.summary = {.wall_seconds = 4,
                                                     .peak_rss_bytes = 6 * kGibibyte,
                                                     .energy_joules = 367,
                                                     .energy_is_partial = true,
                                                     .power_watts = 366,
                                                     .peak_processes = 6,
                                                     .pss_bytes = {.mean = kGibibyte, .highest = 2 * kGibibyte},
                                                     .devices = {{.used = true}}}});
  EXPECT_THAT(text, HasSubstr("the sum of RSS over up to 6 processes"));
  EXPECT_THAT(text, testing::ContainsRegex("Peak PSS +2 GiB  1 GiB on average"));
  EXPECT_THAT(text, HasSubstr("367 J  366 W on average; a part is unknown"));
}

TEST(RatesCsv, LeavesUnknownCellsEmptyAndDefusesNames) {
  EXPECT_EQ(rates_csv({{"time", "=a,b"}, {0.5, kUnknown, 1, -2}}), "time,\"'=a,b\"\n0.5,\n1,-2\n");
}

}  // namespace
}  // namespace gauger::views
