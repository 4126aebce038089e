#include <random>
#include <thread>

#include "ledger/backup.h"
#include "ledger/closing.h"
#include "ledger/courier.h"
#include "ledger/gang_store.h"
#include "ledger/merging.h"
#include "ledger/shipping.h"
#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using ::testing::IsEmpty;

enum class Doing { kNoProcess, kIdle, kHalf, kBusy, kUnread };

struct Phase {
  Seconds length = 0;
  Doing doing = Doing::kIdle;
};

// Times count from kStart.
Interval at(Seconds from, Seconds to) { return {kStart + from, kStart + to}; }

Amounts amounts_of(Doing doing, DeviceTime time) {
  const DeviceTime used = doing == Doing::kBusy ? time : doing == Doing::kHalf ? time / 2 : 0;
  return {.allocated = time,
          .used = used,
          .no_process = doing == Doing::kNoProcess ? time : 0,
          .underused = doing == Doing::kIdle || doing == Doing::kHalf ? time - used : 0,
          .estimated = used / 3};
}

// An agent's books of pods, which it ships to the hub's.
class GangWait : public ::testing::Test, public Books {
 protected:
  void hold(const std::string& pod, Seconds from, const std::vector<Phase>& phases, Share share = kWhole) {
    const std::string key = "pod/" + pod;
    postings.runs[key] = {key, {.user = "user-" + pod.substr(0, 1), .job = "train", .pod = pod, .pod_uid = pod}};
    postings.devices[pod] = {.uuid = pod, .model = std::string(kA100)};
    Seconds time = kStart + from;
    for (const auto& [length, doing] : phases) {
      for (const Seconds end = time + length; time < end;) {
        Span& span = postings.spans[{SpanKind::kHeld, key, pod, std::max(kStart + from, round_down(time, kDay))}];
        const Seconds bucket = round_down(time, kQuarterHour);
        span.ended = std::min(end, bucket + kQuarterHour);
        span.share = span.granted = share;
        span.source = "kubernetes";
        span.buckets[bucket] += amounts_of(doing, share * (span.ended - time));
        time = span.ended;
      }
    }
  }

  void ship() {
    postings.booked_until += kDay;
    ledger::post(agent, postings);
    ledger::Courier courier([&](std::string_view body) { return ledger::receive_shipment(ledger, body); });
    while (courier.ship_piece(agent)) {
    }
  }

  static GangHistory history(const std::string& pod, Interval time) {
    return {{time}, {{"pod/" + pod, {"lab/train", {time}}}}};
  }
  void be_short(const std::string& pod, Seconds from, Seconds to) { store(history(pod, at(from, to))); }
  void store(const GangHistory& watched) { ledger::store_gangs(ledger, watched); }

  Bill bill(Seconds from, Seconds to, std::vector<Field> by = {}) {
    Bill sum = report({.from = kStart + from, .to = kStart + to, .by = std::move(by), .prices = prices}).total;
    sum.amounts.peak_memory_bytes.reset();
    return sum;
  }
  std::optional<DeviceTime> waited(Seconds from = 0, Seconds to = 9 * kDay) { return bill(from, to).amounts.gang_wait; }

  PriceList prices{"EUR", {{.per_hour = 2 * kMoneyUnit}}};
  Postings postings{.node = "n1", .booked_until = kStart + 4 * kDay};
  Ledger agent{scratch.path() / "agent.db", Ledger::Access::kWrite};
};

TEST_F(GangWait, ThreeIdleTasksOfSixForAnHourAreThreeHours) {
  constexpr Seconds kFrom = 23 * kHour + 437;
  for (const char* pod : {"a", "b", "c"}) {
    hold(pod, kFrom, {{100, Doing::kNoProcess}, {kHour - 100, Doing::kIdle}});
    be_short(pod, kFrom, kFrom + kHour);
  }
  ship();
  for (const auto& by : std::vector<std::vector<Field>>{{}, {Field::kUser}, {Field::kRun}, {Field::kDate}}) {
    for (const Bill& sum : {bill(0, 2 * kDay, by), bill(kFrom, kFrom + kHour, by)}) {
      EXPECT_EQ(sum.amounts, (Amounts{.allocated = held(3 * kHour), .gang_wait = held(3 * kHour)}));
      EXPECT_EQ(sum.gang_wait_cost(), 6);
    }
  }
  EXPECT_EQ(ledger::card_of(ledger, {.job = "train"}).runs.total.amounts.gang_wait, held(3 * kHour));
  EXPECT_EQ(ledger::report_of(agent, {}).total.amounts.gang_wait, std::nullopt);
}

TEST_F(GangWait, APodThatWaitsAndThenWorksWithinOneBucketComesOutRightInAnyWindow) {
  hold("a", 100, {{300, Doing::kIdle}, {kHour, Doing::kBusy}});
  ship();
  store({{at(0, kDay)}});
  be_short("a", 100, 400);
  for (const bool in_hours : {false, true}) {
    if (in_hours) ledger::merge_old_buckets(ledger, kStart + 99 * kDay);
    ASSERT_EQ(rows_in("buckets WHERE seconds = 3600") > 0, in_hours);
    EXPECT_EQ(waited(), held(300));
    EXPECT_EQ(bill(0, 250).amounts, (Amounts{.allocated = held(150), .gang_wait = held(150)}));
    EXPECT_EQ(bill(400, 700).amounts.used, held(300));
    EXPECT_EQ(waited(400, 700), 0);
  }
}

TEST_F(GangWait, ComesFromTimeWithoutAProcessFirstAndNeverFromUseOrUnmeasuredTime) {
  hold("a", 0, {{400, Doing::kIdle}, {200, Doing::kNoProcess}, {300, Doing::kIdle}});
  hold("b", kHour, {{kHour, Doing::kUnread}, {kHour, Doing::kHalf}});
  ship();
  be_short("a", 0, 300);
  be_short("b", kHour, 3 * kHour);
  EXPECT_EQ(bill(0, kHour).amounts, (Amounts{.allocated = held(900), .underused = held(600), .gang_wait = held(300)}));
  const Amounts second = bill(kHour, kDay).amounts;
  EXPECT_EQ(std::tuple(second.unmeasured(), second.used, second.gang_wait),
            std::tuple(held(kHour), held(kHour / 2), held(kHour / 2)));
}

TEST_F(GangWait, IsUnknownWhereGangsWereNotTracked) {
  hold("a", 0, {{2 * kDay, Doing::kIdle}});
  ship();
  EXPECT_EQ(waited(), std::nullopt);
  store({{at(kDay + kHour, kDay + 2 * kHour), at(5 * kDay, 6 * kDay)}});
  EXPECT_EQ(waited(), 0);
  EXPECT_EQ(waited(0, kDay + kHour), std::nullopt);
  EXPECT_EQ(bill(0, kDay).gang_wait_cost(), std::nullopt);
  EXPECT_EQ(bill(kDay, 2 * kDay).gang_wait_cost(), 0);
  EXPECT_EQ(waited(5 * kDay, 6 * kDay), 0);
  const auto days = report({.by = {Field::kDate}}).rows;
  EXPECT_EQ(days.at(0).bill.amounts.gang_wait, std::nullopt);
  EXPECT_EQ(days.at(1).bill.amounts.gang_wait, 0);
}

TEST_F(GangWait, AddsUpOverAnyWindowsAndGroupings) {
  std::mt19937 random(7);
  const auto below = [&](Seconds most) { return static_cast<Seconds>(random() % most); };
  GangHistory watched{{at(0, 9 * kDay)}};
  std::vector<Seconds> edges{0, 4 * kDay};
  for (const std::string pod : {"a1", "a2", "b1", "b2", "c1"}) {
    std::vector<Phase> phases(30);
    for (Phase& phase : phases) phase = {1 + below(below(2) == 0 ? 600 : 7 * kHour), static_cast<Doing>(below(5))};
    hold(pod, below(kDay), phases, pod == "b1" ? 428'571 : kWhole);
    for (int i = 0; i < 8; ++i) {
      const Seconds from = below(3 * kDay);
      const Seconds to = from + 1 + below(i == 0 ? 2 * kDay : 1200);
      for (const Interval time : {at(from, to), at(to + 60, to + 90)})
        watched.shortfalls["pod/" + pod].times.push_back(time);
      if (i % 4 == 1) edges.push_back(from + below(200));
    }
  }
  ship();
  prices.prices.push_back({.from = kStart + 30 * kHour + 11, .per_hour = 3'333'333});
  const Bill plain = bill(0, 4 * kDay);
  store(watched);
  std::ranges::sort(edges);
  for (const bool in_hours : {false, true}) {
    if (in_hours) ledger::merge_old_buckets(ledger, kStart + 99 * kDay);
    const Bill whole = bill(0, 4 * kDay);
    EXPECT_GT(whole.amounts.gang_wait, held(kHour));
    EXPECT_EQ(std::tuple(whole.charge, whole.amounts.used, whole.amounts.idle(), whole.amounts.estimated),
              std::tuple(plain.charge, plain.amounts.used, plain.amounts.idle(), plain.amounts.estimated));
    Bill sum;
    for (std::size_t i = 1; i < edges.size(); ++i) {
      const Bill part = bill(edges[i - 1], edges[i], {Field::kUser});
      EXPECT_EQ(bill(edges[i - 1], edges[i], {Field::kRun, Field::kDate}), part);
      const Amounts& in = part.amounts;
      EXPECT_GE(std::min({in.gang_wait.value_or(0), in.no_process, in.underused, in.used, in.unmeasured()}), 0);
      sum += part;
    }
    EXPECT_EQ(sum, whole);
  }
}

TEST_F(GangWait, WhatHubsStoreSideBySideCountsOnceInOneRowADay) {
  hold("a", 0, {{2 * kDay, Doing::kIdle}});
  ship();
  const auto watch = [&](Seconds step, bool backwards) {
    Ledger own(file, Ledger::Access::kWrite);
    for (Seconds time = 0; time < 12 * kHour; time += step) {
      const Seconds from = 18 * kHour + (backwards ? 12 * kHour - step - time : time);
      ledger::store_gangs(own, history("a", at(from, from + step)));
    }
  };
  {
    const std::jthread other(watch, 90 * kMinute, true);
    watch(kHour, false);
  }
  watch(3 * kHour, false);
  EXPECT_EQ(waited(), held(12 * kHour));
  EXPECT_EQ(rows_in("shortfalls"), 2);
  EXPECT_EQ(rows_in("gangs_tracked"), 1);
}

TEST_F(GangWait, ARunGetsItsGangWhicheverComesFirstAndKeepsIt) {
  hold("early", 0, {{60, Doing::kIdle}});
  hold("other", 0, {{5, Doing::kIdle}});
  ship();
  store({.gang_names = {{"pod/early", "train"}, {"pod/late", "train"}}});
  store({.gang_names = {{"pod/early", "renamed"}, {"pod/late", "renamed"}}});
  hold("late", 6 * kDay, {{40, Doing::kIdle}});
  postings.booked_until += 3 * kDay;
  ship();
  for (auto& [key, run] : postings.runs) run = {run.key, run.owner, "", "", "", "", "Succeeded", kStart, true};
  ship();
  EXPECT_EQ(allocated_by({Field::kGang, Field::kState}), (Allocated{{"train Succeeded", 100}, {" Succeeded", 5}}));
  EXPECT_EQ(allocated_by({Field::kPod}, {.where = {{Field::kGang, {"train"}}}}),
            (Allocated{{"early", 60}, {"late", 40}}));
  EXPECT_EQ(rows_in("gang_names"), 0);
}

TEST_F(GangWait, AnAgentThatWritesToTheHubsLedgerFindsTheGangToo) {
  store({.gang_names = {{"pod/a", "train"}}});
  hold("a", 0, {{60, Doing::kIdle}});
  postings.node = "n2";
  ledger::post(ledger, postings);
  EXPECT_EQ(allocated_by({Field::kGang}), (Allocated{{"train", 60}}));
}

TEST_F(GangWait, AClosedMonthKeepsWhatItHadAndIsNotAdjustedForMore) {
  hold("a", 0, {{3 * kDay, Doing::kHalf}});
  ship();
  be_short("a", kDay + 100, kDay + 200);
  const Bill open = bill(0, 2 * kDay);
  ASSERT_EQ(open.amounts.gang_wait, held(100));
  ledger::close_month(ledger, {"first", at(0, 2 * kDay)}, settings::Zone("UTC"), prices, 0);
  be_short("a", 0, 2 * kDay);
  ledger::merge_old_buckets(ledger, kStart + 99 * kDay);
  EXPECT_EQ(bill(0, 2 * kDay), open);
  EXPECT_EQ(waited(0, kDay), std::nullopt);
  Bill sum = bill(0, kDay + 777, {Field::kRun});
  EXPECT_EQ(sum += bill(kDay + 777, 2 * kDay), open);
  EXPECT_THAT(report({.prices = prices}).adjustments, IsEmpty());
  EXPECT_THAT(report({.by = {Field::kRun}, .prices = prices}).adjustments, IsEmpty());
}

TEST_F(GangWait, ABackupAndAMergeCarryIt) {
  hold("a", 0, {{2 * kDay, Doing::kIdle}});
  ship();
  be_short("a", kHour, kDay + kHour);
  store({.gang_names = {{"pod/a", "train"}, {"pod/to-come", "train"}}});
  ledger::back_up(ledger, scratch.path() / "copy.db");
  Ledger copy(scratch.path() / "copy.db", Ledger::Access::kRead);
  ledger = Ledger(new_store(scratch, "merged.db"), Ledger::Access::kWrite);
  for (int round = 0; round < 2; ++round) {
    ledger::merge_ledger(copy, ledger);
    EXPECT_EQ(waited(), held(kDay));
    EXPECT_EQ(allocated_by({Field::kGang}), (Allocated{{"train", 2 * kDay}}));
    EXPECT_EQ(std::tuple(rows_in("shortfalls"), rows_in("gangs_tracked"), rows_in("gang_names")), std::tuple(2, 1, 1));
  }
}

}  // namespace
}  // namespace gauger::test
