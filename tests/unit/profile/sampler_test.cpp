#include "profile/sampler.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "gauger/collector.h"
#include "profile/pace.h"
#include "profile/plugin.h"
#include "profile/plugin_collector.h"
#include "profile/plugin_counter.h"
#include "support/errors.h"

namespace gauger::profile {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

// Runs a sampler of this process until `on_row` returns false.
struct Listener : Sink {
  void run(const Plan& plan, const Plugins& plugins = {}) {
    sampler.emplace(plan, *this, plugins).run();
    sampler.reset();
  }
  void describe(const Description& given) override { description = given; }
  void note(const std::string& text) override {
    EXPECT_NE(description.pid, 0);
    notes.push_back(text);
  }
  void add(const Row& row) override {
    rows.push_back(row);
    if (!on_row(row) || row.monotonic > rows.front().monotonic + 30) sampler->stop();
  }

  std::function<bool(const Row&)> on_row;
  std::optional<Sampler> sampler;
  Description description;
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

Plan plan_of(Duration interval, std::vector<CollectorChoice> collectors = {}) {
  return {.pid = ::getpid(), .interval = interval, .levels = {Level::kSystem}, .collectors = std::move(collectors)};
}

TEST(Deadlines, AreAbsolute) {
  Deadlines deadlines(10, 1s);
  EXPECT_EQ(deadlines.pass(9.9), 0);
  EXPECT_EQ(deadlines.pass(10.7), 1);
  EXPECT_EQ(deadlines.next(), 11);
  EXPECT_EQ(deadlines.pass(14.2), 4);
  EXPECT_EQ(deadlines.next(), 15);
}

TEST(Sampler, EveryDeadlineIsMetOrMissedWhateverTheMarks) {
  Listener listener;
  listener.on_row = [&](const Row& row) {
    if (listener.rows.size() == 2) std::this_thread::sleep_for(55ms);
    if (row.marks < row.ticks) listener.sampler->mark();
    return row.ticks < 10;
  };
  listener.run(plan_of(10ms));
  const auto& rows = listener.rows;
  EXPECT_GE(rows.back().missed, 4);
  EXPECT_GE(rows.back().marks, 9);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    // The deadlines were counted after the row before, and before this one.
    const auto deadlines_by = [&](const Row& row) { return std::floor((row.monotonic - rows[0].monotonic) * 100); };
    EXPECT_LE(rows[i].ticks + rows[i].missed, deadlines_by(rows[i]));
    EXPECT_GE(rows[i].ticks + rows[i].missed, deadlines_by(rows[i - 1]));
  }
}

// A user's collector, which acts as its name says.
struct Actor {
  static inline std::atomic<int> closed;

  static int open(const gauger_plugin_setup* setup, void** state, char* /*error*/, std::size_t /*size*/) {
    const std::string role = setup->name;
    if (role == "slow_start") std::this_thread::sleep_for(1h);
    if (role == "throws_at_once") throw std::runtime_error("no licence");
    *state = new Actor{role};
    return 0;
  }

  static std::size_t columns(void* state, const gauger_plugin_column** columns) {
    auto& actor = *static_cast<Actor*>(state);
    if (actor.role == "bad_name") actor.given[1].name = "a.b";
    if (actor.role == "twins") actor.given[1].name = "level";
    if (actor.role == "bad_kind") actor.given[1].kind = 7;
    if (actor.role == "unsized") actor.given[0].size = 0;
    *columns = actor.given.data();
    if (actor.role == "empty") return 0;
    return actor.role == "wide" ? 257 : 2;
  }

  static int read(void* state, double* values, char* error, std::size_t size) {
    auto& actor = *static_cast<Actor*>(state);
    values[0] = values[1] = ++actor.reads;
    if (actor.role == "clock") {
      std::this_thread::sleep_for(30ms);
      values[1] = monotonic_now();
    }
    if (actor.reads == 1) return 0;
    if (actor.role == "stalls") std::this_thread::sleep_for(1h);
    if (actor.role == "throws") throw 42;
    if (actor.role == "wild") values[0] = HUGE_VAL;
    return actor.role == "fails" ? std::snprintf(error, size, "no\nanswer\n") : 0;
  }

  static void close(void* state) {
    delete static_cast<Actor*>(state);
    ++closed;
  }

  static constexpr gauger_plugin kCode{sizeof(gauger_plugin), open, columns, read, close};

  std::string role;
  int reads = 0;
  std::array<gauger_plugin_column, 2> given{{{sizeof(gauger_plugin_column), GAUGER_COLUMN_GAUGE, "level", nullptr},
                                             {sizeof(gauger_plugin_column), GAUGER_COLUMN_COUNTER, "total", "things"}}};
};

void run_actors(Listener& listener, Plan plan, const std::vector<std::string>& roles,
                std::optional<Duration> interval = {}) {
  Plugins plugins;
  for (const std::string& role : roles) {
    plan.collectors.push_back({.name = role, .interval = interval, .python = "lab:Actor"});
    plugins[role] = &Actor::kCode;
  }
  listener.run(plan, plugins);
}

TEST(UsersCollectors, OneThatGoesWrongCostsItsColumnsAndOneNote) {
  Listener listener;
  listener.on_row = [&](const Row& row) { return listener.notes.size() < 3 || !is_known(row.values[0]); };
  Actor::closed = 0;
  run_actors(listener, plan_of(10ms), {"good", "fails", "throws", "stalls", "wild"});
  EXPECT_THAT(listener.notes, testing::UnorderedElementsAre(HasSubstr(R"(: no\x0aanswer)"), HasSubstr("it threw"),
                                                            HasSubstr("'stalls' has stalled")));
  const auto known = testing::Gt(2);
  EXPECT_THAT(listener.rows.back().values,
              ElementsAre(known, known, IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), known));
  EXPECT_EQ(Actor::closed, 4);
}

TEST(UsersCollectors, BetweenReadingsAGaugeHoldsAndTheEndsAreRead) {
  Listener listener;
  listener.on_row = [&](const Row& row) { return row.ticks < 1; };
  run_actors(listener, plan_of(400ms), {"good"}, 1h);
  ASSERT_EQ(listener.rows.size(), 3);
  EXPECT_EQ(listener.description.columns.back(), (Column{"good.total", Column::Kind::kCounter, "things"}));
  EXPECT_THAT(listener.rows[0].values, ElementsAre(2, 2));
  EXPECT_THAT(listener.rows[1].values, ElementsAre(2, IsNan()));
  EXPECT_THAT(listener.rows[2].values, ElementsAre(3, 3));
}

TEST(UsersCollectors, ACounterIsReadForEachRowWhileAnotherStalls) {
  Listener listener;
  std::vector<double> taken_at;
  listener.on_row = [&](const Row& row) {
    taken_at.push_back(monotonic_now());
    if (row.marks <= row.ticks) listener.sampler->mark();
    return row.ticks < 2;
  };
  run_actors(listener, plan_of(400ms), {"stalls", "clock"});
  ASSERT_GE(listener.rows.size(), 4);
  for (std::size_t i = 0; i < listener.rows.size(); ++i) {
    EXPECT_GE(listener.rows[i].values[3], listener.rows[i].monotonic) << i;
    EXPECT_LE(listener.rows[i].values[3], taken_at[i]) << i;
  }
}

TEST(TimedCounter, IsCarriedOnToTheRowAndNeverFalls) {
  TimedCounter counter;
  counter.add(1, 100);
  EXPECT_THAT(counter.at(1.5, 0.25), IsNan());
  EXPECT_EQ(counter.at(1.25, 0.25), 100);
  counter.add(2, 200);
  EXPECT_EQ(counter.at(1.75, 0), 175);
  EXPECT_EQ(counter.at(2.5, 0), 250);
  counter.add(3, 210);
  EXPECT_EQ(counter.at(3, 0), 250);
  counter.add(4, kUnknown);
  EXPECT_THAT(counter.at(4, 1), IsNan());
  counter.add(5, 500);
  EXPECT_EQ(counter.at(5, 0), 500);
}

TEST(TimedCounter, ABurstIsNotCarriedOn) {
  TimedCounter counter;
  counter.add(1, 0);
  counter.add(2, 0);
  counter.add(3, 1000);
  EXPECT_EQ(counter.at(3.5, 0), 1000);
}

TEST(UsersCollectors, OneThatCannotStartIsLeftOut) {
  const std::vector<std::pair<std::string, std::string>> cases{{"throws_at_once", "it threw 'no licence'"},
                                                               {"bad_name", "the column 'a.b' needs a name"},
                                                               {"twins", "two columns called 'level'"},
                                                               {"bad_kind", "neither a gauge nor a counter"},
                                                               {"unsized", "size is not"},
                                                               {"empty", "no columns"},
                                                               {"wide", "the most is 256"},
                                                               {"a b", "it needs a name"},
                                                               {"system", "give it another"},
                                                               {"gpu3", "give it another"},
                                                               {"time", "give it another"}};
  for (const auto& [role, cause] : cases) {
    Listener listener;
    listener.on_row = [](const Row&) { return false; };
    run_actors(listener, plan_of(1s), {role, "good"});
    EXPECT_THAT(listener.notes, ElementsAre(HasSubstr(cause)));
    EXPECT_THAT(listener.description.own_collectors, ElementsAre("good"));
  }
}

TEST(UsersCollectors, OneThatStallsInOpenIsLeftOut) {
  std::vector<std::string> notes;
  PluginCollector collector(plan_of(1s), {.name = "slow_start", .python = "lab:Actor"}, &Actor::kCode,
                            [&](const std::string& text) { notes.push_back(text); });
  collector.await_opening(monotonic_now() + 0.02);
  Description description;
  collector.describe(description);
  EXPECT_EQ(description, Description{});
  EXPECT_THAT(notes, ElementsAre(HasSubstr("too long to open")));
}

TEST(UsersCollectors, WhatLiesBeyondTheSizeIsNotCalled) {
  gauger_plugin older = Actor::kCode;
  older.size = offsetof(gauger_plugin, read);
  EXPECT_THAT(test::error_of([&] { const Plugin plugin({"good"}, &older, 1, 1s); }),
              HasSubstr("needs size, columns and read"));
}

}  // namespace
}  // namespace gauger::profile
