#include <gtest/gtest.h>

#include <future>

#include "base/error.h"
#include "rig.h"
#include "top/fetcher.h"
#include "top/graphs.h"

namespace gauger::top {
namespace {

constexpr auto kNone = std::nullopt;

TEST(Line, SpellsOutWhatWouldSteerATerminal) {
  const Locale utf8;
  EXPECT_EQ(text_of(Line("a\x1b[2J\n\xff\u009b")), "a\\x1b[2J\\x0a\uFFFD\\x9b");
}

TEST(Line, CountsPlacesAndNeverCutsAWideLetterInTwo) {
  const Locale utf8;
  EXPECT_EQ(Line("训练e\u0301").width(), 5);
  EXPECT_EQ(text_of(Line("训练任务").fit(5)), "训练…");
  EXPECT_EQ(text_of(Line("训练任务").fit(4)), "训… ");
  EXPECT_EQ(text_of(Line("训").fit(1)), "…");
  EXPECT_EQ(text_of(Line("训练任务").wrapped(5).back()), "任务");
}

TEST(Line, WrapsAtSpaces) {
  const Lines lines = Line("reset the GPU now").wrapped(9);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(text_of(lines[0]), "reset the");
  EXPECT_EQ(text_of(lines[1]), "GPU now");
}

TEST(Line, HasOnlyLettersOfTheLocale) {
  const Locale ascii("C");
  EXPECT_EQ(text_of(Line("é─训█")), "?-?#");
}

TEST(Chart, LeavesAGapForUnknownAndDrawsZero) {
  const Locale utf8;
  const Lines lines = chart({0.0, kNone, 0.5, 0.75, 1.0, 7.0}, 1, {7, 2}, Ink::kGood);
  EXPECT_EQ(text_of(lines[0]), "    ▄██");
  EXPECT_EQ(text_of(lines[1]), " ▁ ████");
  EXPECT_EQ(text_of(gauge(kNone, 4, Ink::kGood)), "    ");
  EXPECT_EQ(text_of(gauge(0.5, 4, Ink::kGood)), "■■··");
}

Trace use_after(const std::vector<std::pair<int, Figure>>& readings) {
  History history(at(0, {gpu(0, 0.1)}), std::chrono::seconds{1});
  for (const auto& [second, use] : readings) history.record(at(second, {gpu(0, use)}));
  return history.trace(history.now().devices[0], Measure::kUse);
}

TEST(History, KeepsOneFigureForEachStepOfTime) {
  EXPECT_EQ(use_after({{1, 0.2}, {1, 0.2}, {2, kNone}}), (Trace{0.1, 0.2, kNone}));
  EXPECT_EQ(use_after({{2, 0.2}}), (Trace{0.1, 0.1, 0.2}));
  EXPECT_EQ(use_after({{4, 0.2}}), (Trace{0.1, kNone, kNone, kNone, 0.2}));
  EXPECT_EQ(use_after({{-60, 0.2}}), (Trace{0.1, kNone, 0.2}));
  EXPECT_EQ(use_after({{1'000'000'000, 0.2}}).size(), History::kLongestTrace);
}

TEST(History, StepsAsSlowlyAsItsAgent) {
  const auto slow = [](int second) {
    Snapshot snapshot = *at(second, {gpu(0, 0.5)});
    snapshot.engine.interval = std::chrono::seconds{30};
    return std::make_shared<Snapshot>(snapshot);
  };
  History history(slow(0), std::chrono::seconds{1});
  history.record(slow(30));
  EXPECT_EQ(history.trace(history.now().devices[0], Measure::kUse), (Trace{0.5, 0.5}));
}

// Fails once, and then hangs until it is let go.
struct Moody : engine::Source {
  std::shared_ptr<const Snapshot> snapshot() override {
    if (calls++ == 0) throw Error("no agent");
    hanging.set_value();
    let_go.get_future().wait();
    return at(0, {});
  }
  Moody() = default;
  Moody(const Moody&) = delete;
  Moody& operator=(const Moody&) = delete;
  ~Moody() override { ended.set_value(); }

  int calls = 0;
  std::promise<void> hanging, let_go, ended;
};

TEST(Fetcher, TellsOfAFailureAndEndsWithoutWaitingForASourceThatHangs) {
  auto source = std::make_shared<Moody>();
  Moody& moody = *source;
  const auto ended = moody.ended.get_future();
  const auto hanging = moody.hanging.get_future();
  int answers = 0;
  {
    Fetcher fetcher(source, Duration{1}, [&] { ++answers; });
    hanging.wait();
    EXPECT_EQ(fetcher.take().failure, "no agent");
    EXPECT_EQ(fetcher.take().failure, "");
  }
  moody.let_go.set_value();
  source.reset();
  ended.wait();
  EXPECT_EQ(answers, 1);
}

}  // namespace
}  // namespace gauger::top
