#include "settings/profile_section.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::settings {
namespace {

using profile::CollectorChoice;
using profile::Column;
using profile::Plot;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using namespace std::chrono_literals;

class ProfileSection : public testing::Test {
 protected:
  profile::Settings read(const std::string& section) {
    return read_profile_settings({{"config", {scratch.write("g.yaml", "profile:\n" + section).string()}}}, {});
  }
  std::string refusal(const std::string& section) {
    return test::error_of([&] { read(section); });
  }

  test::Scratch scratch;
};

std::vector<std::string> keys_of(const profile::PlotChoice& choice) {
  std::vector<std::string> keys;
  keys.reserve(choice.plots.size());
  for (const Plot& plot : choice.plots) keys.push_back(plot.key);
  return keys;
}

TEST_F(ProfileSection, AnEmptyOneGivesTheDefaults) {
  const auto settings = read("");
  EXPECT_EQ(settings.interval, std::nullopt);
  EXPECT_TRUE(settings.levels.empty());
  EXPECT_EQ(settings.collectors, profile::Plan{}.collectors);
}

TEST_F(ProfileSection, ChoosesCollectorsAndTheirRates) {
  const auto settings = read(R"(
  interval: 0.25
  levels: [system, process, system]
  thresholds: {cpu_ratio: 0.5}
  collectors:
    network: off
    io: {enabled: No}
    gpu: {interval: 2s}
    pss:
    queue: {python: lab/mine.py:Queue, options: {path: /x}}
    named: {python: lab.mine:Queue}
    fans: {library: ./libfans.so}
    later: {library: later.so, enabled: false}
)");
  EXPECT_EQ(settings.interval, 250ms);
  EXPECT_THAT(settings.levels, ElementsAre(profile::Level::kSystem, profile::Level::kProcess));
  EXPECT_EQ(settings.thresholds.cpu_ratio, 0.5);
  const std::vector<CollectorChoice> expected{
      {"cpu"},
      {"memory"},
      {"gpu", 2s},
      {"pss"},
      {.name = "queue", .python = (scratch.path() / "lab/mine.py:Queue").string(), .options = {{"path", "/x"}}},
      {.name = "named", .python = "lab.mine:Queue"},
      {.name = "fans", .library = scratch.path() / "libfans.so"}};
  EXPECT_EQ(settings.collectors, expected);
}

TEST_F(ProfileSection, AMistakeIsNamedWithItsLine) {
  const std::string plot = "  plots:\n    subsets:\n      mine:\n        one: ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"  intervall: 1s", ":2: unknown key 'intervall'"},
      {"  interval: 1ms", ":2: interval: '1ms' is not between 10ms and 1m"},
      {"  interval: 1s\n  interval: 2s", ":3: interval: it is given twice"},
      {"  interval:", ":2: interval: it has no value"},
      {"  - interval", ":1: write `key: value` here"},
      {"  levels:\n    - process\n    - node", ":4: levels: 'node' is no level"},
      {"  levels: []", ":2: levels: it is empty"},
      {"  thresholds: {cpu_ratio: 70}", ":2: cpu_ratio: '70' is not a number from 0 to 1"},
      {"  collectors: [cpu]", ":2: collectors: write `key: value` here"},
      {"  collectors: {gpus: off}", ":2: gpus: it is not one of cpu, memory"},
      {"  collectors: {gpu: 5s}", "for a rate, write {interval: 5s}"},
      {"  collectors: {gpu: {library: x.so}}", "unknown key 'library'"},
      {"  collectors: {q: {python: lab.Queue}}", "python: 'lab.Queue' names no class"},
      {"  collectors: {q: {python: a:B, library: b}}", "not both"},
      {"  collectors: {q: {python: a:B, options: {x: [1]}}}", "x: it takes a single value"},
      {"  plots: {default_subsets: [memory]}", "'memory' is no subset; there are cpu, cpu_all, mem"},
      {plot + "{title: T}", ":5: one: say what to draw"},
      {plot + "{type: bars}", ":5: type: 'bars' is not single_series"},
      {plot + "{type: multi_series}", ":5: one: it has no `prefix`"},
      {plot + "{column: io_raed}", ":5: column: 'io_raed' is no column"},
      {plot + "{column: queue_length}", "'queue_length' is no column"},
      {plot + "{series: [memory,\n          {column: gpu_power_max}]}", ":6: column: 'gpu_power_max' is no column"},
      {plot + "{columns: [cpu_util_min, cpu_util_mean, cpu_util_max]}", ":5: columns: 'cpu_util_mean' is no column"},
      {plot + "{prefix: gpu_util}", ":5: prefix: no column is 'gpu_util' and a number"},
      {plot + "{columns: [memory, pss]}", "write three"},
      {plot + "{column: a, ylim: [5, 1]}", "write the lower end and then the higher"},
      {plot + "{series: [{column: a, color: 'red;x'}]}", "'red;x' is not a colour"},
      {"  plots: &self {subsets: *self}", "this alias is inside its own anchor"}};
  for (const auto& [section, cause] : cases) EXPECT_THAT(refusal(section), HasSubstr(cause)) << section;
}

TEST_F(ProfileSection, OtherCommandsPassOverIt) {
  const auto file = scratch.write("g.yaml", "interval: 5s\nprofile: {interval: 10ms, newer_key: 1}\n");
  EXPECT_EQ(load({{"config", {file.string()}}}, {}).interval, 5s);
}

TEST_F(ProfileSection, OnlyPlotsThatTheDataCanFillAreOffered) {
  const auto choice =
      plots_for(read(""), {}, {"time", "cpu_util_avg", "cpu_util_min", "cpu_util_max", "cpu_util_0", "memory"});
  EXPECT_THAT(keys_of(choice), ElementsAre("cpu_summary", "cpu", "memory"));
  EXPECT_THAT(choice.plots[1].lines, ElementsAre(Field(&profile::PlotLine::label, "CPU 0")));
  EXPECT_THAT(choice.default_subsets, ElementsAre("cpu", "mem"));
}

TEST_F(ProfileSection, APlotMayNameWhateverCouldBeSampled) {
  std::string plots = "own: {prefix: fans_}";
  for (const Plot& plot : profile::built_in_plots()) {
    plots += ", " + plot.key + ": {series: [time";
    for (const profile::PlotLine& line : plot.lines) plots += ", " + line.column;
    plots += "]}";
    if (!plot.prefix.empty()) plots += ", each_" + plot.key + ": {prefix: " + plot.prefix + "}";
  }
  const auto settings = read(
      "  collectors: {fans: {library: a.so, enabled: false}}\n"
      "  plots: {default_subsets: [fans], subsets: {mine: {" +
      plots + "}}}");
  EXPECT_THAT(settings.plots, testing::Each(Field(&Plot::subset, "mine")));
}

TEST_F(ProfileSection, EachOfAUsersColumnsIsDrawnOnce) {
  const auto settings = read(R"(
  collectors: {queue: {python: a:B}}
  plots:
    default_subsets: [mine]
    subsets:
      mine:
        memory: {type: single_series, column: memory, title: RAM, ylim: null, label: Resident}
        both:
          series: [{column: queue_length, color: "#1F77B4", width: 2}, queue_absent]
          ylim: [0, 8]
)");
  const profile::Description description{
      .own_collectors = {"queue"}, .columns = {{"queue.length"}, {"queue.done", Column::Kind::kCounter, "items"}}};
  const auto choice = plots_for(settings, description, {"memory", "queue_length", "queue_done"});
  ASSERT_THAT(keys_of(choice), ElementsAre("memory", "both", "queue_done"));
  EXPECT_EQ(choice.plots[0].title, "RAM");
  EXPECT_THAT(choice.plots[1].lines, ElementsAre(Field(&profile::PlotLine::color, "#1f77b4")));
  EXPECT_EQ(choice.plots[1].limits, std::pair(0.0, 8.0));
  EXPECT_EQ(choice.plots[2].label, "items/s");
  EXPECT_THAT(choice.default_subsets, ElementsAre("mine", "queue"));
}

}  // namespace
}  // namespace gauger::settings
