#include "health/follow.h"

#include <gtest/gtest.h>

#include <semaphore>

#include "base/error.h"
#include "ward.h"

namespace gauger::health {
namespace {

// Gives its snapshots in turn and then fails, as an agent that has ended does.
class ScriptedFeed : public engine::Feed {
 public:
  std::shared_ptr<const Snapshot> snapshot() override {
    if (next_ == snapshots.size()) throw Error("the agent has gone");
    return std::make_shared<Snapshot>(snapshots[next_++]);
  }

  std::vector<ProcessSummary> process(int /*pid*/) override { return {}; }

  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    for (const Event& event : events) {
      if (event.id > after) hear(event);
    }
    std::binary_semaphore stopped{0};
    const std::stop_callback on_stop(stop, [&] { stopped.release(); });
    stopped.acquire();
  }

  std::vector<Snapshot> snapshots;
  std::vector<Event> events;

 private:
  std::size_t next_ = 0;
};

class Follow : public testing::Test {
 protected:
  // Events 1 to 6; the snapshot is taken after the second.
  Follow() {
    ward.gpu().tenants = {job("alice", "1")};
    ward.xid(13);
    draw(300);
    feed.snapshots[0].engine.last_event = 2;
    ward.xid(48);
    ward.gpu().readings.temperature_celsius = 101;
    ward.tick();
    feed.events = ward.events;
    feed.events.push_back({.kind = std::string(kMissedEvents)});
    for (std::size_t i = 0; i < feed.events.size(); ++i) feed.events[i].id = static_cast<EventId>(i + 1);
  }

  void draw(double watts) {
    ward.gpu().readings.power_watts = watts;
    ward.tick();
    feed.snapshots.push_back(ward.snapshot);
  }

  Lines follow(const Subscription& subscription, const std::string& until = "missed") {
    std::stop_source stop;
    Lines lines;
    const auto hear = [&](const Event& event) {
      heard.push_back(event);
      if (lines.emplace_back(line_of(event)) == until) stop.request_stop();
    };
    follow_policy(feed, subscription, hear, stop.get_token(), [&] { lines.emplace_back("ready"); });
    return lines;
  }

  Ward ward;
  ScriptedFeed feed;
  std::vector<Event> heard;
};

TEST_F(Follow, BeginsWithTheBreachesInForce) {
  EXPECT_EQ(follow({}), (Lines{"ready", "power 300", "xid 48", "thermal 101", "missed"}));
}

TEST_F(Follow, ResumesAfterAnId) { EXPECT_EQ(follow({.after = 3}), (Lines{"ready", "thermal 101", "missed"})); }

TEST_F(Follow, HearsOnlyItsConditionsAndWhatItMissed) {
  EXPECT_EQ(follow({.conditions = {Condition::kXid}, .after = 0}), (Lines{"ready", "xid 13", "xid 48", "missed"}));
}

TEST_F(Follow, ItsOwnLimitTakesThePlaceOfTheEngines) {
  for (const double watts : {400, 401, 500}) draw(watts);
  feed.events.pop_back();
  const Subscription own{.conditions = {Condition::kPower}, .limits = {.power_watts = 400}, .after = 0};
  ASSERT_EQ(follow(own, "power 401"), (Lines{"ready", "power 401"}));
  EXPECT_EQ(heard[0].id, 0);
  EXPECT_EQ(heard[0].violation->limit, 400);
  EXPECT_EQ(users_of(heard[0]), Lines{"alice"});
}

TEST_F(Follow, AFailureOfTheSecondThreadIsThrown) {
  EXPECT_THROW(follow({.limits = {.power_watts = 400}}, "never"), Error);
}

}  // namespace
}  // namespace gauger::health
