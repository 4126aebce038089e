#include "report/findings.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "ledger/posting.h"
#include "report/judge.h"
#include "support/scratch.h"

namespace gauger::report {
namespace {

using enum FindingKind;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr Seconds kFirstMidnight = 20'000 * kDay;
constexpr std::int64_t kGibibyte = 1 << 30;
constexpr double kNoReading = -1;

// So long at so much of the share.
struct Phase {
  Seconds length = 0;
  double use = 0;
};

// A run's conduct, as the books would have it, with every bucket read. Times count from a midnight.
class Story {
 public:
  BookedDevice& device(const std::string& model = "NVIDIA L40S") {
    return devices.emplace_back(BookedDevice{"n1", "gpu" + std::to_string(devices.size()), "nvidia", model});
  }

  void hold(const BookedDevice& device, const std::vector<Phase>& phases, Seconds from = 0, Share share = kWhole) {
    Seconds time = kFirstMidnight + from;
    Stint* stint = nullptr;
    for (const Phase& phase : phases) {
      for (const Seconds end = time + phase.length; time < end;) {
        if (stint == nullptr || time % kDay == 0) {
          stint = &conduct.stints.emplace_back(Stint{0, &device, {time, time}, share, true, kQuarterHour, memory});
        }
        if (stint->buckets.empty() || time % kQuarterHour == 0) stint->buckets.push_back({{time, time}, {}});
        const Seconds until = std::min(end, round_down(time, kQuarterHour) + kQuarterHour);
        const Usage usage = usage_at(share, until - time, phase.use);
        stint->usage += usage;
        stint->buckets.back().second += usage;
        time = stint->time.to = stint->buckets.back().first.to = until;
      }
    }
    std::ranges::stable_sort(conduct.stints, {}, [](const Stint& one) { return one.time.from; });
  }

  // The hours of each kind.
  std::vector<std::pair<FindingKind, double>> found(Seconds from = 0, Seconds to = 100 * kDay) const {
    std::vector<std::pair<FindingKind, double>> all;
    for (const Judgement& one : judge(conduct, {kFirstMidnight + from, kFirstMidnight + to}, rules)) {
      DeviceTime lost = 0;
      for (const Loss& loss : one.losses) lost += loss.amount;
      all.emplace_back(one.kind, in_device_hours(lost));
    }
    return all;
  }

  std::deque<BookedDevice> devices;
  Conduct conduct{.run = {.key = "run", .owner = {.user = "u1"}, .job_name = "jupyter-7"}};
  std::optional<std::int64_t> memory = 4 * kGibibyte;
  FindingRules rules;

 private:
  static Usage usage_at(Share share, Seconds length, double use) {
    if (use == kNoReading) return {.unmeasured = share * length};
    if (share == 0) return {.burst = std::llround(use * kWhole) * length};
    const std::int64_t used = std::llround(use * static_cast<double>(share)) * length;
    return {.used = used, .idle = share * length - used};
  }
};

auto found_for(const std::vector<Phase>& phases, const std::string& model = "NVIDIA L40S") {
  Story story;
  story.hold(story.device(model), phases);
  return story.found();
}

auto only(FindingKind kind, double hours) { return ElementsAre(Pair(kind, testing::DoubleNear(hours, 1e-4))); }

class FindingRule : public testing::Test, public Story {};

TEST(FindingThreshold, NeverUsedTakesAnHour) {
  EXPECT_THAT(found_for({{kHour, 0}}), only(kNeverUsed, 1));
  EXPECT_THAT(found_for({{kHour - 1, 0}}), only(kLowUse, 3599.0 / 3600));
}

TEST(FindingThreshold, ShortJobsAreLeftAlone) {
  EXPECT_THAT(found_for({{30 * kMinute, 0}}), only(kLowUse, 0.5));
  EXPECT_THAT(found_for({{30 * kMinute - 1, 0}}), IsEmpty());
}

TEST(FindingThreshold, NineSecondsOfWorkAreNoUse) {
  EXPECT_THAT(found_for({{9, 1}, {10 * kHour - 9, 0}}), only(kNeverUsed, 10 - 9.0 / 3600));
  EXPECT_THAT(found_for({{10, 1}, {10 * kHour - 10, 0}}), only(kGoneIdle, 9.75));
}

TEST_F(FindingRule, ABusyJobHasNoFindingHoweverShortTheThresholds) {
  rules = {.shortest_job = 1, .never_used_after = 1};
  hold(device("NVIDIA H200"), {{20, kNoReading}, {5, 0.9}});
  EXPECT_THAT(found(), IsEmpty());
}

TEST(FindingThreshold, UnmeasuredTimeMayHideUseAndIsNeverLost) {
  EXPECT_THAT(found_for({{kBlink, kNoReading}, {10 * kHour, 0}}), only(kNeverUsed, 10));
  EXPECT_THAT(found_for({{kBlink + 1, kNoReading}, {10 * kHour, 0}}), only(kLowUse, 10));
  EXPECT_THAT(found_for({{kDay, kNoReading}}), IsEmpty());
  EXPECT_THAT(found_for({{9 * kHour, 1}, {3 * kHour, 0}, {kHour, kNoReading}, {3 * kHour, 0}}), IsEmpty());
}

TEST(FindingThreshold, AGapInTheBooksMayHideUse) {
  const auto found_with = [](Seconds gap, bool moves) {
    Story story;
    const BookedDevice& first = story.device();
    story.hold(first, {{kHour, 0}});
    story.hold(moves ? story.device() : first, {{5 * kHour, 0}}, kHour + gap);
    return story.found();
  };
  for (const bool moves : {false, true}) {
    EXPECT_THAT(found_with(kBlink, moves), only(kNeverUsed, 6));
    EXPECT_THAT(found_with(kBlink + 1, moves), only(kLowUse, 6));
  }
}

TEST_F(FindingRule, ADeviceWhoseSamplesStopEarlyIsNotCalledUnused) {
  hold(device(), {{8 * kHour, 0.9}});
  hold(device(), {{2 * kHour, 0}});
  EXPECT_THAT(found(), only(kUnusedDevices, 2));
  for (Stint& stint : conduct.stints) stint.watched = false;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(FindingRule, TheQuietEndOfABusyJobIsLowUseOnlyIfItLastsADay) {
  hold(device(), {{2 * kDay, 0.9}, {kDay, 0.05}});
  EXPECT_THAT(found(2 * kDay + 1), IsEmpty());
  EXPECT_THAT(found(2 * kDay), only(kLowUse, 22.8));
}

TEST(FindingThreshold, GoneIdleTakesFourHoursAtOnePercent) {
  EXPECT_THAT(found_for({{9 * kHour, 1}, {4 * kHour, 0}}), only(kGoneIdle, 4));
  EXPECT_THAT(found_for({{9 * kHour, 1}, {4 * kHour - 1, 0}}), IsEmpty());
  EXPECT_THAT(found_for({{9 * kHour, 1}, {4 * kHour, 0.01}}), only(kGoneIdle, 3.96));
  EXPECT_THAT(found_for({{9 * kHour, 1}, {4 * kHour, 0.011}}), IsEmpty());
}

TEST(FindingThreshold, EveryLongStretchAfterUseCountsButNotTheWaitBeforeIt) {
  EXPECT_THAT(found_for({{5 * kHour, 0}, {17 * kHour, 1}, {5 * kHour, 0}, {kHour, 1}, {6 * kHour, 0}}),
              only(kGoneIdle, 11));
}

TEST(FindingThreshold, LowUseIsAtMostAQuarter) {
  EXPECT_THAT(found_for({{4 * kHour, 0.25}}), only(kLowUse, 3));
  EXPECT_THAT(found_for({{4 * kHour, 0.251}}), IsEmpty());
}

TEST(FindingThreshold, AnIdleHourHasOneKind) {
  EXPECT_THAT(found_for({{2 * kHour, 0.1}, {5 * kHour, 0}}), ElementsAre(Pair(kGoneIdle, 5), Pair(kLowUse, 1.8)));
}

TEST_F(FindingRule, UseOutsideTheWindowRulesOutNeverUsed) {
  hold(device(), {{kHour, 1}, {3 * kDay, 0}});
  EXPECT_THAT(found(2 * kDay, 2 * kDay + kHour), only(kGoneIdle, 1));
  conduct.elsewhere.push_back(conduct.stints.front());
  conduct.stints.erase(conduct.stints.begin());
  EXPECT_THAT(found(2 * kDay, 2 * kDay + kHour), only(kGoneIdle, 1));
  // The same use, but later.
  conduct.elsewhere.front().time = {kFirstMidnight + 9 * kDay, kFirstMidnight + 10 * kDay};
  EXPECT_THAT(found(2 * kDay, 2 * kDay + kHour), only(kLowUse, 1));
}

TEST_F(FindingRule, ANodeThatOnlyAnImportKnowsMayHaveDoneTheWork) {
  hold(device(), {{2 * kHour, 0}});
  conduct.imported = 2 * kHour;
  EXPECT_THAT(found(), only(kLowUse, 2));
}

TEST_F(FindingRule, UnusedDevicesAreNotAlsoLowUseOrGoneIdle) {
  hold(device(), {{3 * kHour, 0.9}, {5 * kHour, 0}});
  for (int i = 0; i < 3; ++i) hold(device(), {{8 * kHour, 0}});
  EXPECT_THAT(found(), ElementsAre(Pair(kUnusedDevices, 24), Pair(kGoneIdle, 5)));
}

TEST_F(FindingRule, AJobIsIdleOnlyWhenAllItsDevicesAre) {
  hold(device(), {{kHour, 1}, {9 * kHour, 0}});
  hold(device(), {{10 * kHour, 1}});
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(FindingRule, UseWithoutAShareIsItsBurst) {
  hold(device(), {{10 * kMinute, 0.6}}, 0, 0);
  EXPECT_THAT(found(), only(kNoShare, 0.1));
}

TEST_F(FindingRule, AFaultExcusesTheWholeJob) {
  BookedDevice& lost = device();
  lost.faults.push_back({{kFirstMidnight + kHour, kEndOfTime}, "it fell off the bus"});
  hold(lost, {{kHour, 1}, {9 * kHour, kNoReading}});
  hold(device(), {{kHour, 1}, {9 * kHour, 0}});
  EXPECT_THAT(found(), only(kDeviceFault, 9));
  rules.exemptions = {{.conditions = {{Field::kUser, {"u1"}}}}};
  EXPECT_THAT(found(), only(kDeviceFault, 9));
  rules.exemptions = {{.kinds = {kDeviceFault}}};
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(FindingRule, WorkDoneOnAFailedDeviceIsNotLost) {
  BookedDevice& failed = device();
  failed.faults.push_back({{kFirstMidnight, kEndOfTime}, "a row cannot be remapped"});
  hold(failed, {{10 * kHour, 0.9}});
  EXPECT_THAT(found(), only(kDeviceFault, 1));
}

TEST(FindingSlice, TheSmallestWithAFifthToSpare) {
  const auto name = [](std::string_view model, std::int64_t bytes, double use, Share held = kWhole) {
    return smaller_slice(model, held, bytes, use, 0.2).value_or(Slice{"none"}).name;
  };
  EXPECT_EQ(name("NVIDIA A100-SXM4-80GB", 8 * kGibibyte, 0.114), "1g.10gb");
  EXPECT_EQ(name("NVIDIA A100-SXM4-80GB", 8 * kGibibyte + 1, 0.114), "1g.20gb");
  EXPECT_EQ(name("NVIDIA A100 80GB PCIe", 8 * kGibibyte, 0.115), "2g.20gb");
  EXPECT_EQ(name("NVIDIA A100-PCIE-40GB", 16 * kGibibyte, 0.1), "3g.20gb");
  EXPECT_EQ(name("NVIDIA A100-PCIE-40GB", 16 * kGibibyte + 1, 0.1), "none");
  EXPECT_EQ(name("NVIDIA H100 80GB HBM3", kGibibyte, 0.3, 3 * kWhole / 7), "none");
  EXPECT_EQ(name("NVIDIA H100 NVL", kGibibyte, 0.1), "1g.12gb");
  EXPECT_EQ(name("Ascend 910B3", kGibibyte, 0.1), "vir05_1c_16g");
  EXPECT_EQ(name("Ascend 910B4", kGibibyte, 0.1), "vir05_1c_8g");
  EXPECT_EQ(name("Ascend 910B4-1", kGibibyte, 0.1), "vir05_1c_16g");
  for (const char* model : {"NVIDIA L40S", "NVIDIA GH200 480GB", "NVIDIA GB200", "NVIDIA RTX A3000", "a100", ""}) {
    EXPECT_EQ(name(model, kGibibyte, 0.01), "none") << model;
  }
}

TEST(FindingSlice, TheBusiestQuarterHourDecides) {
  const std::string model = "NVIDIA H100 80GB HBM3";
  EXPECT_THAT(found_for({{7 * kHour, 0.1}}, model), only(kOversized, 6));
  EXPECT_THAT(found_for({{7 * kHour, 0.1}, {kQuarterHour, 1}}, model), only(kLowUse, 6.3));
}

TEST_F(FindingRule, NoSliceIsNamedForUnknownMemoryOrSeveralDevices) {
  memory.reset();
  hold(device("NVIDIA H200"), {{10 * kHour, 0.1}});
  EXPECT_THAT(found(), only(kLowUse, 9));
  memory = conduct.stints.front().peak_memory_bytes = kGibibyte;
  hold(device("NVIDIA H200"), {{10 * kHour, 0.1}});
  EXPECT_THAT(found(), only(kLowUse, 18));
}

TEST_F(FindingRule, WhereSlicesAreExemptLowUseIsStillFound) {
  hold(device("NVIDIA H200"), {{10 * kHour, 0.1}});
  rules.exemptions = {{.kinds = {kOversized}}};
  EXPECT_THAT(found(), only(kLowUse, 9));
}

TEST_F(FindingRule, AnExemptionNeedsAllItsConditionsAndLeavesNoLesserKind) {
  hold(device(), {{2 * kHour, 0}});
  const auto is_exempt = [&](const Exemption& exemption) {
    rules.exemptions = {exemption};
    return found().empty();
  };
  EXPECT_TRUE(is_exempt({.conditions = {{Field::kJobName, {"x", "jupyter*"}}}, .kinds = {kNeverUsed}}));
  EXPECT_FALSE(is_exempt({.conditions = {{Field::kJobName, {"jupyter*"}}, {Field::kUser, {"u2"}}}}));
  EXPECT_FALSE(is_exempt({.conditions = {{Field::kQos, {"*"}}}}));
  EXPECT_FALSE(is_exempt({.kinds = {kLowUse}}));
  EXPECT_TRUE(is_exempt({.shorter_than = 2 * kHour + 1}));
  EXPECT_FALSE(is_exempt({.shorter_than = 2 * kHour}));
}

void add_to_postings(Postings& postings, const Story& story) {
  postings.runs[story.conduct.run.key] = story.conduct.run;
  for (const Stint& stint : story.conduct.stints) {
    const BookedDevice& device = *stint.device;
    postings.devices[device.uuid] = {.uuid = device.uuid, .vendor = device.vendor, .model = device.model};
    Span& span = postings.spans[{SpanKind::kHeld, story.conduct.run.key, device.uuid, stint.time.from}];
    span = {stint.time.to, stint.share, stint.share, "slurm"};
    for (const auto& [time, usage] : stint.buckets) {
      span.buckets[round_down(time.from, kQuarterHour)] = {.allocated = usage.held(),
                                                           .used = usage.used,
                                                           .underused = usage.idle,
                                                           .burst = usage.burst,
                                                           .peak_memory_bytes = stint.peak_memory_bytes};
    }
  }
}

void make_up(Story& story, int number, std::mt19937& random) {
  const auto one_of = [&](const auto& values) { return values[random() % values.size()]; };
  story.conduct.run.key = "run" + std::to_string(number);
  std::vector<Phase> phases(1 + random() % 5);
  for (Phase& phase : phases) {
    phase = {static_cast<Seconds>(1 + random() % one_of(std::array{kHour, 6 * kHour, 6 * kHour, kDay})),
             one_of(std::array{0.0, 0.0, 0.005, 0.1, 0.3, 0.9, 1.0, kNoReading})};
  }
  const auto from = static_cast<Seconds>(random() % (2 * kDay));
  const char* model = one_of(std::array{"NVIDIA L40S", "NVIDIA H200"});
  for (int left = one_of(std::array{1, 1, 2, 3}); left > 0; --left) {
    BookedDevice& device = story.device(model);
    device.uuid += story.conduct.run.key;
    story.hold(device, phases, from);
    if (random() % 2 == 0) std::ranges::shuffle(phases, random);
    if (random() % 4 == 0) std::ranges::for_each(phases, [](Phase& phase) { phase.use = 0; });
  }
}

TEST(FindingsOfALedger, ReadingFewBucketsFindsWhatReadingAllDoes) {
  std::mt19937 random(5);
  std::deque<Story> stories(300);
  Postings postings{.node = "n1", .booked_until = kFirstMidnight + 10 * kDay};
  int number = 0;
  for (Story& story : stories) {
    make_up(story, ++number, random);
    add_to_postings(postings, story);
  }
  const test::Scratch scratch;
  ledger::Ledger books(scratch.path() / "ledger.db", ledger::Ledger::Access::kWrite);
  ledger::post(books, postings);

  for (const Seconds idle_after : {4 * kHour, 5 * kHour + 1, 30 * kMinute}) {
    for (const Interval window : {Interval{0, 10 * kDay}, Interval{kDay + 4321, 2 * kDay + 777}}) {
      Request request{.query = {.from = kFirstMidnight + window.from, .to = kFirstMidnight + window.to},
                      .rules = {.gone_idle_after = idle_after}};
      std::map<std::string, double> expected;
      std::set<FindingKind> kinds;
      for (Story& story : stories) {
        story.rules = request.rules;
        for (const auto& [kind, hours] : story.found(window.from, window.to)) {
          if (hours >= request.rules.least_hours) expected[Finding{kind, story.conduct.run}.identity()] = hours;
          kinds.insert(kind);
        }
      }
      ASSERT_THAT(kinds, ElementsAre(kNeverUsed, kGoneIdle, kLowUse, kUnusedDevices, kOversized));
      for (const Finding& finding : findings_of(books, request).findings) {
        EXPECT_NEAR(finding.hours(), expected[finding.identity()], 1e-6) << finding.identity() << " " << window.from;
        expected.erase(finding.identity());
      }
      EXPECT_THAT(expected, IsEmpty()) << idle_after << " " << window.from;
    }
  }
}

}  // namespace
}  // namespace gauger::report
