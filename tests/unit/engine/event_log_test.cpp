#include "engine/event_log.h"

#include <gtest/gtest.h>

#include <thread>

#include "model/postings.h"

namespace gauger::engine {
namespace {

const Instant kNow = to_instant(1'800'000'000);

std::vector<Event> add(EventLog& log, std::size_t count) {
  std::vector<Event> events(count, {.kind = "test"});
  log.append(events);
  return events;
}

TEST(EventLog, OneWhoFallsBehindIsToldHowManyItMissed) {
  EventLog log(kNow, {});
  const EventId start = log.last();
  add(log, kMostRecords);
  EXPECT_EQ(log.after(start).front().id, start + 1);

  add(log, 3);
  const Event notice = log.after(start).at(0);
  EXPECT_EQ(notice.kind, kMissedEvents);
  EXPECT_EQ(notice.missed, 3);
  EXPECT_EQ(log.after(notice.id).front().id, start + 4);
  EXPECT_EQ(log.after(0).front().id, start + 4);
  EXPECT_TRUE(log.after(log.last()).empty());
}

TEST(EventLog, EachXidOfABurstComesBackAsItWent) {
  const auto xid = [](Seconds time, const char* device, int code) {
    return Event{.time = to_instant(time), .device_uuid = device, .violation = {{Condition::kXid, code}}};
  };
  EventLog log(kNow, {});
  std::vector<Event> sent{xid(1, "a", 13), xid(2, "a", 13), xid(2, "a", 31), xid(2, "b", 31)};
  log.append(sent);
  const auto facts = [](const Event& one) {
    return std::tuple(one.id, one.time, one.device_uuid, one.violation->value);
  };
  EXPECT_TRUE(std::ranges::equal(log.after(0), sent, {}, facts, facts));
}

TEST(EventLog, EqualListsOfHoldersAreKeptOnce) {
  const auto held_by = [](const char* run) {
    return Event{.holders = std::make_shared<const std::vector<Holder>>(1, Holder{.run_key = run})};
  };
  EventLog log(kNow, {});
  std::vector<Event> sent{held_by("a"), held_by("b"), {}, held_by("a")};
  log.append(sent);
  const auto kept = log.after(0);
  EXPECT_EQ(kept.at(3).holders, kept.at(0).holders);
  EXPECT_EQ(kept.at(3).holders->at(0).run_key, "a");
  EXPECT_EQ(kept.at(1).holders->at(0).run_key, "b");
  EXPECT_EQ(kept.at(2).holders, nullptr);
}

TEST(EventLog, NoIdIsGivenTwiceAfterAKillOrAStepBack) {
  EventLog killed(kNow, {});
  const auto stored = add(killed, 2);
  const auto lost = add(killed, 500);

  EventLog next(kNow + std::chrono::seconds{1}, stored);
  const EventId newest = add(next, 1).front().id;
  EXPECT_GT(newest, lost.back().id);
  EXPECT_EQ(next.after(lost.back().id).at(0).id, newest);
  EXPECT_EQ(next.after(stored.front().id).size(), 2U);

  EventLog stepped_back(kNow - std::chrono::hours{1}, stored);
  EXPECT_GT(add(stepped_back, 1).front().id, stored.back().id);
}

TEST(EventLog, AListenerHearsEachOnceAndInOrderUntilItIsStopped) {
  EventLog log(kNow, {});
  const EventId start = log.last();
  const std::jthread writer([&] {
    for (int i = 0; i < 300; ++i) add(log, 10);
  });
  std::stop_source stop;
  EventId heard = start;
  const auto hear = [&](const Event& event) {
    EXPECT_EQ(event.id, ++heard);
    if (heard == start + 2995) stop.request_stop();
  };
  log.listen(start, hear, stop.get_token());
  EXPECT_EQ(heard, start + 2995);
}

}  // namespace
}  // namespace gauger::engine
