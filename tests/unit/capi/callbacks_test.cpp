#include <csignal>

#include "fake_feed.h"

namespace gauger::capi {
namespace {

using Values = std::vector<std::int64_t>;
using Hear = std::function<void(const gauger_notice&)>;

struct Callbacks : FakeNode {
  std::int64_t subscribe(Hear& hear, gauger_policy policy = {}) {
    policy.size = sizeof policy;
    std::int64_t id = 0;
    const auto call = [](const gauger_notice* notice, void* context) { (*static_cast<Hear*>(context))(*notice); };
    code = gauger_subscribe(session, &policy, call, &hear, &id);
    return id;
  }

  bool hears(std::size_t count) {
    return comes_true([&] { return heard.size() >= count; });
  }

  gauger_session* session = open();
  int code = -1;
  Values heard;
  Hear note = [&](const gauger_notice& notice) { change([&] { heard.push_back(notice.value); }); };
};

TEST_F(Callbacks, NothingAfterSubscribingIsMissedAndNothingComesAfterUnsubscribing) {
  Values expected;
  for (int round = 0; round < 50; ++round) {
    raise(Condition::kXid, -5);
    const auto id = subscribe(note, {.conditions = GAUGER_BIT(GAUGER_CONDITION_XID)});
    raise(Condition::kPcie, -6);
    raise(Condition::kXid, expected.emplace_back(round));
    ASSERT_TRUE(hears(expected.size()));
    EXPECT_EQ(gauger_unsubscribe(session, id), GAUGER_OK);
    EXPECT_EQ(gauger_unsubscribe(session, id), GAUGER_OK);
  }
  EXPECT_EQ(gauger_unsubscribe(session, 51), GAUGER_ERROR_NOT_FOUND);
  gauger_close(session);
  EXPECT_EQ(heard, expected);
}

TEST_F(Callbacks, GoesOnAfterAnIdAndTellsOfWhatWasMissedAndOfTheEnd) {
  raise(Condition::kXid, 13);
  add({.kind = std::string(kMissedEvents), .missed = 40});
  std::string last;
  Hear hear = [&](const gauger_notice& notice) {
    change([&] {
      heard.insert(heard.end(), {notice.kind, notice.condition, notice.missed});
      if (notice.message != nullptr) last = notice.message;
    });
  };
  subscribe(hear, {.after = 1});
  ASSERT_TRUE(hears(3));
  go_away();
  ASSERT_TRUE(hears(6));
  subscribe(hear);
  EXPECT_EQ(code, GAUGER_ERROR_FAILED);
  gauger_close(session);
  EXPECT_EQ(heard, (Values{GAUGER_NOTICE_MISSED, -1, 40, GAUGER_NOTICE_ERROR, -1, -1}));
  EXPECT_EQ(last, "the agent has gone");
}

TEST_F(Callbacks, ClosingWaitsForACallUnderWayWhichMayStillUseTheSession) {
  bool closing = false;
  Hear hear = [&](const gauger_notice& notice) {
    note(notice);
    comes_true([&] { return closing; });
    gauger_snapshot* taken = nullptr;
    while (gauger_snapshot_take(session, &taken) == GAUGER_OK) gauger_snapshot_free(taken);
    note(notice);
  };
  subscribe(hear);
  raise(Condition::kXid, 79);
  ASSERT_TRUE(hears(1));
  change([&] { closing = true; });
  gauger_close(session);
  EXPECT_EQ(heard, (Values{79, 79}));
  EXPECT_EQ(feeds, 0);
}

TEST_F(Callbacks, TwoMayEndEachOtherAndCloseTheSession) {
  Hear hear = [&](const gauger_notice& notice) {
    note(notice);
    hears(2);
    EXPECT_EQ(gauger_unsubscribe(session, 3 - notice.subscription), GAUGER_OK);
    EXPECT_EQ(gauger_unsubscribe(session, notice.subscription), GAUGER_OK);
    gauger_close(session);
  };
  subscribe(hear);
  subscribe(hear);
  raise(Condition::kXid, 1);
  raise(Condition::kXid, 2);
  ASSERT_TRUE(comes_true([&] { return feeds == 0; }));
  EXPECT_EQ(heard, (Values{1, 1}));
}

TEST_F(Callbacks, AnOwnLimitOfZeroCountsAndItsThreadBlocksSignals) {
  snapshot.devices = {{.info = {.uuid = "A"}, .telemetry = {.retired_pages_single = 1, .retired_pages_double = 0}}};
  Hear hear = [&](const gauger_notice& notice) {
    sigset_t blocked;
    ::pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    change([&] { heard = {notice.value, notice.limit, notice.id, ::sigismember(&blocked, SIGINT)}; });
    gauger_close(session);
  };
  subscribe(hear, {.own_limits = GAUGER_BIT(GAUGER_CONDITION_RETIRED_PAGES)});
  ASSERT_TRUE(comes_true([&] { return feeds == 0; }));
  EXPECT_EQ(heard, (Values{1, 0, -1, 1}));
}

TEST_F(Callbacks, RefusesAPolicyThatMakesNoSense) {
  for (const gauger_policy& policy :
       std::initializer_list<gauger_policy>{{.conditions = 1 << 7},
                                            {.own_limits = GAUGER_BIT(GAUGER_CONDITION_XID)},
                                            {.max_power_watts = 300},
                                            {.own_limits = GAUGER_BIT(GAUGER_CONDITION_POWER), .max_power_watts = -1},
                                            {.after = -1}}) {
    subscribe(note, policy);
    EXPECT_EQ(code, GAUGER_ERROR_INVALID);
  }
  EXPECT_EQ(gauger_subscribe(session, nullptr, nullptr, nullptr, nullptr), GAUGER_ERROR_INVALID);
  gauger_close(session);
}

}  // namespace
}  // namespace gauger::capi
