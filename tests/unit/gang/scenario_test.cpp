#include "unit/gang/playground.h"

namespace gauger::gang {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using State = GangStatus::State;

// How a gang comes to be, and when it starts.
using Scenario = Playground;
// What went wrong in other schedulers.
using Lesson = Playground;

Rules with(Rules rules, const auto& change) {
  change(rules);
  return rules;
}

Rules grouped(std::int64_t min, const std::vector<std::string>& group) {
  return with(at_least(min), [&](Rules& rules) { rules.group = group; });
}

Rules lenient(std::int64_t min) { return {.min = min, .total = min, .is_strict = false, .wait = 90s}; }

TEST_F(Scenario, WhatIsOfNoGangChangesNothing) {
  add(lone("single"));
  dispatcher_->remove_pod("unknown");
  dispatcher_->remove_pod_group(Dialect::kSig, "ml", "unknown");
  EXPECT_THAT(dispatcher_->gangs(), IsEmpty());
}

TEST_F(Scenario, OneOfTwoIsNotTried) {
  add_nodes({8});
  add_gang("a", 1, at_least(2));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").rules, grouped(2, {"ml/a"}));
  EXPECT_EQ(gang("a").state, State::kIncomplete);
  EXPECT_EQ(gang("a").reason, "has 1 of the 2 pods that it needs to start");
}

TEST_F(Scenario, TheOldestPodWithAMinimumSetsTheRules) {
  Pod unreadable = member("a-9", at_least(1));
  unreadable.membership = {.gang = "a", .problem = "min-available is 'xxx'"};
  add(unreadable);
  round();
  EXPECT_EQ(gang("a").rules, std::nullopt);
  EXPECT_THAT(gang("a").reason, HasSubstr("'xxx'"));
  ++now_;
  const Pod second = member("a-5", at_least(2));
  ++now_;
  add(member("a-1", at_least(5)));
  add(second);
  EXPECT_EQ(gang("a").rules.value_or(Rules{}).min, 2);
  EXPECT_THAT(gang("a").members, SizeIs(3));
}

TEST_F(Scenario, PodsWaitForTheirPodGroupAndFollowItsEdits) {
  add_nodes({8});
  add_gang("a", 3, std::nullopt);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").reason, "waits for its PodGroup to be created");
  define("a", at_least(4));
  EXPECT_THAT(round(), IsEmpty());
  define("a", at_least(3));
  EXPECT_THAT(round(), SizeIs(3));
  EXPECT_EQ(gang("a").state, State::kWhole);
}

TEST_F(Scenario, OnlyAPodGroupOutlivesItsPods) {
  define("a", at_least(1));
  add_gang("a", 1, std::nullopt);
  add_gang("b", 1, at_least(1));
  remove("a-0");
  remove("b-0");
  EXPECT_THAT(dispatcher_->gangs(), SizeIs(1));
  EXPECT_THAT(gang("a").members, IsEmpty());
}

TEST_F(Scenario, ADeletedPodGroupStopsItsPodsAndANewOneFindsThem) {
  define("a", at_least(2));
  add_gang("a", 2, std::nullopt);
  dispatcher_->remove_pod_group(Dialect::kSig, "ml", "a");
  add_nodes({8});
  EXPECT_THAT(round(), IsEmpty());
  define("a", at_least(2));
  EXPECT_THAT(round(), SizeIs(2));
}

TEST_F(Scenario, NamespacesKeepGangsApart) {
  add_nodes({8});
  add(member("a-0", at_least(2)));
  Pod other = member("a-1", at_least(2));
  other.namespace_name = "other";
  add(other);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(dispatcher_->gangs(), SizeIs(2));
}

TEST_F(Scenario, AStrictGangHoldsNothing) {
  add_nodes({4});
  add_running("busy", "n0");
  add_gang("a", 4, at_least(4));
  add(lone("single"));
  EXPECT_THAT(round(), ElementsAre("single"));
  remove("single");
  remove("busy");
  EXPECT_THAT(round(), SizeIs(4));
}

TEST_F(Scenario, ANonStrictGangHoldsAndBindsWhole) {
  add_nodes({4});
  add_running("busy", "n0");
  add_gang("a", 4, lenient(4));
  add(lone("single"));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(held("a"), 3);
  EXPECT_THAT(reason_of("single"), EndsWith("room is kept for ml/a, which is ahead of it"));
  now_ += 89;
  remove("busy");
  EXPECT_THAT(round(), ElementsAre("a-0", "a-1", "a-2", "a-3"));
}

TEST_F(Scenario, ItsHoldsEndWithItsWaitTimeAndComeAgain) {
  add_nodes({4});
  add_running("busy", "n0");
  add_gang("a", 4, lenient(4));
  add(lone("single"));
  round();
  EXPECT_EQ(dispatcher_->next_deadline(), to_instant(now_ + 90));
  now_ += 90;
  EXPECT_THAT(round(), ElementsAre("single"));
  EXPECT_EQ(held("a"), 0);
  now_ += 90;
  round();
  EXPECT_EQ(held("a"), 2);
}

TEST_F(Scenario, PodsAboveTheMinimumFollowSingly) {
  add_nodes({3});
  add_gang("a", 5, at_least(3));
  EXPECT_THAT(round(), SizeIs(3));
  add_nodes({1});
  EXPECT_THAT(round(), ElementsAre("a-3"));
}

TEST_F(Scenario, AGroupStartsTogether) {
  add_nodes({2});
  add_gang("a", 1, grouped(1, {"ml/a", "ml/b"}));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").reason, "its group waits, as ml/b does not exist");
  add_gang("b", 1, grouped(2, {"ml/a", "ml/b"}));
  EXPECT_THAT(round(), IsEmpty());
  add_gang("b", 2, grouped(2, {"ml/a", "ml/b"}));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("b").reason, HasSubstr("each of its 2 gangs would fit alone"));
  add_nodes({1});
  ASSERT_THAT(plan(), SizeIs(1));
  EXPECT_THAT(dispatcher_->verdicts(), IsEmpty());
}

TEST_F(Scenario, NobodyCanMakeAnotherGangWaitForTheirs) {
  add_nodes({2});
  add_gang("a", 1, grouped(2, {"ml/b"}));
  add_gang("b", 1, at_least(1));
  EXPECT_THAT(round(), ElementsAre("b-0"));
}

TEST_F(Scenario, ThePolicySaysWhatReplacementsWaitFor) {
  using enum Rules::Policy;
  add_nodes({20});
  for (const auto& [policy, needed] : {std::pair(kOnceSatisfied, 1), {kWaitingAndRunning, 2}, {kOnlyWaiting, 3}}) {
    const std::string name = "g" + std::to_string(needed);
    const Rules rules{.min = 3, .total = 3, .policy = policy};
    add_gang(name, 3, rules);
    EXPECT_THAT(round(), SizeIs(3));
    remove(name + "-0");
    remove(name + "-1");
    EXPECT_EQ(gang(name).state, State::kPartial);
    for (int come = 1; come <= needed; ++come) {
      add(member(name + "-new" + std::to_string(come), rules));
      EXPECT_THAT(round(), SizeIs(come == needed ? needed : 0)) << name;
    }
  }
}

TEST_F(Scenario, ANewLeaderFinishesAReleaseFirstUnderEveryPolicy) {
  using enum Rules::Policy;
  for (const auto policy : {kOnceSatisfied, kWaitingAndRunning, kOnlyWaiting}) {
    pods_.clear();
    restart();
    add(node_with("n0", 4));
    add_gang("a", 4, Rules{.min = 4, .total = 4, .policy = policy});
    bind(plan().at(0), 2);
    Pod urgent = lone("urgent");
    urgent.priority = 100;
    add(urgent);
    restart();
    EXPECT_TRUE(gang("a").is_once_satisfied);
    EXPECT_THAT(round(), ElementsAre("a-2", "a-3"));
  }
}

TEST_F(Scenario, FailedPodsDoNotExcuseTheirReplacementsFromTheQuorum) {
  add_nodes({2});
  add_gang("a", 2, at_least(2));
  round();
  for (const auto* name : {"a-0", "a-1"}) {
    pods_.at(name).phase = Pod::Phase::kFailed;
    add(pods_.at(name));
  }
  EXPECT_EQ(gang("a").state, State::kEnded);
  add(member("a-2", at_least(2)));
  EXPECT_THAT(round(), IsEmpty());
}

TEST_F(Scenario, AReleaseThatLosesAPodOrItsRoomIsWithdrawn) {
  add_nodes({3});
  add_gang("a", 3, at_least(3));
  const Release first = plan().at(0);
  remove("a-1");
  EXPECT_FALSE(dispatcher_->confirm(first));
  add(lone("single", 3));
  EXPECT_THAT(round(), ElementsAre("single"));

  remove("single");
  add(member("a-1", at_least(3)));
  const Release second = plan().at(0);
  add_running("intruder", "n0");
  EXPECT_FALSE(dispatcher_->confirm(second));
  EXPECT_THAT(round(), IsEmpty());
}

TEST_F(Scenario, TheHigherPriorityGoesFirstAndElseTheOlder) {
  for (const int priority : {0, 5}) {
    pods_.clear();
    restart();
    for (const auto* number : {"-0", "-1", "-2", "-3"}) {
      add(member(std::string("old") + number, at_least(4)));
      ++now_;
      Pod later = member(std::string("new") + number, at_least(4));
      later.priority = priority;
      add(later);
    }
    add(node_with("n0", 6));
    const auto bound = round();
    EXPECT_THAT(bound, SizeIs(4));
    EXPECT_TRUE(bound.contains(priority > 0 ? "new-0" : "old-0"));
    EXPECT_EQ(held(priority > 0 ? "old" : "new"), 0);
    nodes_.clear();
  }
}

TEST_F(Scenario, AForeignGateKeepsTheGangWaiting) {
  add_nodes({8});
  add_gang("a", 4, at_least(4));
  pods_.at("a-2").gates = {"example.com/quota"};
  add(pods_.at("a-2"));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("a").reason, EndsWith("pod a-2 has the scheduling gate example.com/quota"));
  add(member("a-2", at_least(4)));
  EXPECT_THAT(round(), SizeIs(4));
}

TEST_F(Scenario, ASumOfFreeGpusIsNoFit) {
  add_nodes({4, 3, 3});
  add_gang("a", 2, at_least(2), 4);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").reason,
            "needs 4 GPUs on each of 2 nodes; 1 node fits, 2 lack GPUs; it would not fit even if all other work ended");
}

TEST_F(Scenario, AReleasedPodKeepsItsRoomUntilItIsWithdrawn) {
  add_nodes({4});
  add_gang("a", 4, at_least(4));
  bind(plan().at(0), 2);
  add(lone("single"));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").state, State::kPartial);
  dispatcher_->withdraw("a-2");
  dispatcher_->withdraw("a-3");
  add_running("intruder", "n0", 2);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("a").state, State::kPartial);
}

TEST_F(Scenario, AGatedPodIsPinnedAndKeepsItsRoomAcrossARestart) {
  add_nodes({1});
  Pod pod = member("a-0", at_least(1));
  pod.scheduler_name = "default-scheduler";
  pod.gates = {std::string(kGate)};
  add(pod);
  EXPECT_EQ(plan().at(0).placements.at(0).hostname, "n0");
  pod.gates.clear();
  pod.pinned_node = "n0";
  add(pod);
  add(lone("single"));
  restart();
  EXPECT_THAT(round(), IsEmpty());

  // With our scheduler's name too, it is for us to bind.
  pod.scheduler_name = kSchedulerName;
  add(pod);
  EXPECT_THAT(round(), ElementsAre("a-0"));
}

TEST_F(Lesson, GroupsAreNotInterleaved) {
  add_nodes({4});
  for (const std::string name : {"a", "c", "b", "d"}) {
    ++now_;
    add_gang(name, 2, name < "c" ? grouped(2, {"ml/a", "ml/b"}) : grouped(2, {"ml/c", "ml/d"}));
  }
  EXPECT_THAT(round(), ElementsAre("a-0", "a-1", "b-0", "b-1"));
}

TEST_F(Lesson, ABacklogDrains) {
  add_nodes({8, 8});
  for (int job = 0; job < 60; ++job) add_gang("j" + std::to_string(job), job % 8 + 1, lenient(job % 8 + 1));
  while (!pods_.empty()) {
    const auto started = round();
    ASSERT_THAT(started, testing::Not(IsEmpty()));
    for (const GangStatus& one : dispatcher_->gangs()) ASSERT_NE(one.state, State::kPartial);
    for (const std::string& name : started) remove(name);
  }
}

TEST_F(Lesson, AnImpossibleGangBlocksNobodyAndWakesNobody) {
  add_nodes({8});
  add_gang("a", 9, lenient(9));
  now_ += kDay;
  add(lone("single"));
  EXPECT_THAT(round(), ElementsAre("single"));
  round();
  Pod told = pods_.at("a-0");
  told.unscheduled_message = gang("a").reason;
  add(told);
  add(nodes_.at("n0"));
  EXPECT_FALSE(dispatcher_->is_due(to_instant(now_ + kDay)));
}

TEST_F(Lesson, OnePodToldOfTwiceIsNoQuorum) {
  add_nodes({1});
  add(member("a-0", at_least(2)));
  add(member("a-0", at_least(2)));
  EXPECT_THAT(round(), IsEmpty());
  add(member("a-1", at_least(2)));
  EXPECT_THAT(round(), IsEmpty());
}

TEST_F(Lesson, ALargeGangDoesNotStarve) {
  add_nodes({8, 8, 8});
  for (int i = 0; i < 3; ++i) add_running("old" + std::to_string(i), "n" + std::to_string(i), 8 - i);
  add_gang("big", 2, at_least(2), 8);
  now_ += 599;
  add(lone("early"));
  EXPECT_THAT(round(), ElementsAre("early"));
  ++now_;
  remove("old2");
  add(lone("late", 8));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("big").reason, EndsWith("room is reserved for it"));
  remove("old0");
  EXPECT_THAT(round(), ElementsAre("big-0", "big-1"));
}

TEST_F(Lesson, OnlyWorkThatEndsInTimeBackfills) {
  add_nodes({8});
  add_gang("big", 1, at_least(1), 8);
  now_ += 600;
  add_running("old", "n0", 4);
  for (const Seconds lifetime : {1000, 1001}) {
    Pod pod = lone("for" + std::to_string(lifetime));
    pod.lifetime = lifetime;
    add(pod);
  }
  EXPECT_THAT(round(), IsEmpty());
  pods_.at("old").started = now_;
  pods_.at("old").lifetime = 1000;
  add(pods_.at("old"));
  EXPECT_THAT(round(), ElementsAre("for1000"));
}

TEST_F(Lesson, EveryMemberOfAGangShortOfRoomIsUnschedulable) {
  add_nodes({2});
  add_gang("a", 3, at_least(3));
  add_gang("b", 1, at_least(3));
  round();
  const auto& verdicts = dispatcher_->verdicts();
  ASSERT_THAT(verdicts, SizeIs(2));
  EXPECT_EQ(std::pair(verdicts[0].pods.size(), verdicts[0].lacks_room), std::pair(std::size_t{3}, true));
  EXPECT_FALSE(verdicts[1].lacks_room);
}

}  // namespace
}  // namespace gauger::gang
