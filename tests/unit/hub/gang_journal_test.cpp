#include <gmock/gmock.h>

#include "hub/gang_recorder.h"

namespace gauger::hub {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
using State = gang::GangStatus::State;

class Journal : public testing::Test {
 protected:
  void survey_at(std::initializer_list<Seconds> times) {
    for (const Seconds time : times) journal.note({to_instant(time) + Duration{300}, {status}});
  }

  gang::GangStatus status{
      .namespace_name = "lab",
      .name = "train",
      .state = State::kPartial,
      .members = {{.uid = "a", .state = gang::MemberStatus::State::kRunning, .node = "n1", .holds_devices = true},
                  {.uid = "b", .state = gang::MemberStatus::State::kHeld, .node = "n2"}}};
  GangJournal journal;
};

TEST_F(Journal, OnlyHoldersAreShortAndOnlyUntilTheGangIsWhole) {
  survey_at({10, 11, 12});
  status.state = State::kWhole;
  survey_at({13, 14});
  const GangHistory history = journal.take();
  EXPECT_THAT(history.tracked, ElementsAre(Interval{10, 14}));
  ASSERT_THAT(history.shortfalls, ElementsAre(Key("pod/a")));
  EXPECT_THAT(history.shortfalls.at("pod/a").times, ElementsAre(Interval{10, 13}));
  EXPECT_EQ(history.shortfalls.at("pod/a").gang, "lab/train");
}

TEST_F(Journal, NothingIsBookedThroughAGapOrAStepOfTheClock) {
  survey_at({10, 11, 17, 18, 5, 6});
  const GangHistory history = journal.take();
  EXPECT_THAT(history.tracked, ElementsAre(Interval{10, 11}, Interval{17, 18}, Interval{5, 6}));
  EXPECT_EQ(history.shortfalls.at("pod/a").times, history.tracked);
}

TEST_F(Journal, APodIsNamedOnceItIsBoundAndThenNoMore) {
  survey_at({10});
  EXPECT_THAT(journal.take().gang_names, ElementsAre(Pair("pod/a", "train")));
  status.members.back().state = gang::MemberStatus::State::kFailed;
  survey_at({11, 12});
  EXPECT_THAT(journal.take().gang_names, ElementsAre(Pair("pod/b", "train")));
}

TEST_F(Journal, AControllersPodsAreShortButHaveNoGang) {
  status.dialect = gang::Dialect::kController;
  survey_at({10, 11});
  const GangHistory history = journal.take();
  EXPECT_THAT(history.gang_names, IsEmpty());
  EXPECT_THAT(history.shortfalls, ElementsAre(Key("pod/a")));
}

TEST_F(Journal, WhatCouldNotBeStoredComesAgainWithWhatFollowed) {
  survey_at({10, 11});
  GangHistory refused = journal.take();
  survey_at({12});
  journal.put_back(std::move(refused));
  const GangHistory history = journal.take();
  EXPECT_THAT(history.tracked, ElementsAre(Interval{10, 12}));
  EXPECT_EQ(history.shortfalls.at("pod/a").times, history.tracked);
  EXPECT_THAT(history.gang_names, ElementsAre(Key("pod/a")));
}

}  // namespace
}  // namespace gauger::hub
