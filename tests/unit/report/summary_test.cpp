#include "report/summary.h"

#include <gmock/gmock.h>

#include <random>

#include "ledger/posting.h"
#include "ledger/span_parts.h"
#include "report/timeline.h"
#include "support/scratch.h"

namespace gauger::report {
namespace {

using settings::Zone;
using testing::ElementsAre;

// 2026-03-02T00:00:00Z, a Monday.
constexpr Seconds kMonday = 1'772'409'600;

class Summaries : public testing::Test {
 protected:
  // Times count from kMonday, and stay within one day. `busy_in` gives the use in a bucket, or nothing for no reading.
  void book(SpanKind kind, const std::string& user, int device, Interval time,
            const std::function<std::optional<DeviceTime>(DeviceTime)>& busy_in = {}) {
    time = {kMonday + time.from, kMonday + time.to};
    const std::string uuid = "gpu" + std::to_string(device);
    postings_.devices[uuid] = {.uuid = uuid, .model = "A100"};
    if (!user.empty()) postings_.runs[user] = {.key = user, .owner = {.user = user, .job = "job-of-" + user}};
    Span& span = postings_.spans[{kind, user, uuid, time.from}] = {time.to, kWhole, kWhole, "process"};
    for (Seconds start = round_down(time.from, kQuarterHour); start < time.to; start += kQuarterHour) {
      const DeviceTime held = DeviceTime{kWhole} * time.within({start, start + kQuarterHour}).length();
      Amounts amounts{.allocated = held};
      if (const auto busy = busy_in ? busy_in(held) : std::nullopt) {
        amounts = with_use(amounts, {.measured = held, .busy = *busy});
        amounts.peak_memory_bytes = static_cast<std::int64_t>(*busy);
      }
      span.buckets[start] = amounts;
    }
    postings_.booked_until = std::max(postings_.booked_until, time.to);
  }

  void post() { ledger::post(ledger_, postings_); }

  // Each bucket's part, with no SQL and no roll-up.
  Amounts held_in(Interval window, const std::string& user = "") const {
    Amounts sum;
    for (const auto& [key, span] : postings_.spans) {
      if (key.kind != SpanKind::kHeld || (!user.empty() && key.run_key != user)) continue;
      for (const auto& [start, amounts] : span.buckets) {
        sum += part_within(amounts, Interval{key.started, span.ended}.within({start, start + kQuarterHour}), window);
      }
    }
    return sum;
  }

  Summary summary(const Parameters& parameters) {
    return summary_of(ledger_, read_request(Subject::kReport, parameters, Zone("UTC"), kMonday));
  }

  Timeline timeline(const ledger::Query& query, std::optional<Seconds> step = {}) {
    const ledger::Transaction moment(ledger_.database(), ledger::Database::Access::kRead);
    return read_timeline(ledger_, query, {step});
  }

  test::Scratch scratch_;
  ledger::Ledger ledger_{scratch_.path() / "ledger.db", ledger::Ledger::Access::kWrite};
  Postings postings_{.node = "n1"};
};

auto at(int percents) {
  return [=](DeviceTime held) { return held * percents / 100; };
}

Amounts without_peak(Amounts amounts) {
  amounts.peak_memory_bytes.reset();
  return amounts;
}

TEST_F(Summaries, TheClustersUtilisationCountsFreeDevicesAndNotUnmeasuredOnes) {
  for (int device = 0; device < 5; ++device) book(SpanKind::kCapacity, "", device, {0, 10 * kHour});
  book(SpanKind::kHeld, "u1", 0, {0, 10 * kHour}, at(80));
  book(SpanKind::kHeld, "u2", 1, {0, 5 * kHour}, at(40));
  book(SpanKind::kHeld, "u3", 2, {0, 10 * kHour});
  book(SpanKind::kDown, "", 3, {0, 10 * kHour});
  post();
  // 8 + 2 hours used, of 50 less the 10 that nobody measured.
  EXPECT_EQ(summary({}).cluster_utilization_ratio, 0.25);
  EXPECT_EQ(summary({}).occupancy_ratio(), 0.5);
  const Summary of_one = summary({{"where", "job=job-of-u2"}});
  EXPECT_EQ(of_one.cluster_utilization_ratio, 0.25);
  EXPECT_EQ(of_one.occupancy_ratio(), 0.5);
  EXPECT_EQ(of_one.report.total.utilization_ratio(), 0.4);
}

TEST_F(Summaries, ScrapedDevicesCountInTheClustersUtilisationAndInNobodysBill) {
  book(SpanKind::kScraped, "", 0, {0, kDay}, at(60));
  book(SpanKind::kScraped, "", 1, {0, kDay}, at(0));
  book(SpanKind::kScraped, "", 2, {0, kDay});
  book(SpanKind::kUnwatched, "u1", 0, {0, kDay}, at(60));
  post();
  // From the roll-ups, and from cut spans.
  for (const Seconds hours : {24, 6}) {
    const Summary part = summary({{"to", std::to_string(kMonday + hours * kHour)}, {"by", "device"}});
    EXPECT_EQ(part.cluster_utilization_ratio, 0.3);
    EXPECT_EQ(part.occupancy_ratio(), std::nullopt);
    EXPECT_EQ(in_device_hours(part.report.fleet.scraped.amounts.allocated), 3 * hours);
    EXPECT_EQ(in_device_hours(part.report.total.amounts.allocated), hours);
    EXPECT_EQ(part.report.rows.size(), 1);
    EXPECT_EQ(part.job_count, 1);
    EXPECT_EQ(part.findings.count, 0);
  }
}

TEST_F(Summaries, AJobsUtilisationIsWeightedByTime) {
  book(SpanKind::kHeld, "u1", 0, {0, 9 * kHour}, at(100));
  book(SpanKind::kHeld, "u1", 1, {0, kHour}, at(0));
  post();
  const JobTotal job = summary({}).jobs.at(0);
  EXPECT_EQ(job.bill.utilization_ratio(), 0.9);
  EXPECT_EQ(job.devices, 2);
  EXPECT_EQ(job.duration, 9 * kHour);
}

TEST_F(Summaries, UseChangesOnlyAgainstMeasuredUse) {
  book(SpanKind::kHeld, "u1", 0, {0, 4 * kHour});
  book(SpanKind::kHeld, "u1", 0, {kDay, kDay + 8 * kHour}, at(50));
  book(SpanKind::kHeld, "u1", 0, {2 * kDay, 2 * kDay + 8 * kHour}, at(75));
  post();
  const Changes second = summary({{"last", "day"}, {"to", "2026-03-04"}}).changes();
  EXPECT_EQ(second.allocated_hours.ratio(), 1);
  EXPECT_EQ(second.used_hours.difference(), std::nullopt);
  const Changes third = summary({{"last", "day"}, {"to", "2026-03-05"}}).changes();
  EXPECT_EQ(third.used_hours.ratio(), 0.5);
  EXPECT_EQ(third.idle_hours.difference(), -2);
  EXPECT_EQ(third.utilization_ratio.difference(), 0.25);
}

TEST_F(Summaries, UseIsNotComparedWithAWindowThatWasMostlyUnmeasured) {
  book(SpanKind::kHeld, "u1", 0, {0, 9 * kHour});
  book(SpanKind::kHeld, "u1", 1, {0, kHour}, at(50));
  book(SpanKind::kHeld, "u1", 0, {kDay, kDay + 10 * kHour}, at(50));
  book(SpanKind::kHeld, "u1", 0, {2 * kDay, 2 * kDay + 20 * kHour}, at(50));
  book(SpanKind::kHeld, "u1", 1, {2 * kDay, 2 * kDay + kQuarterHour});
  post();
  const Summary second = summary({{"last", "day"}, {"to", "2026-03-04"}});
  EXPECT_EQ(second.changes().allocated_hours.ratio(), 0);
  EXPECT_EQ(second.changes().used_hours.difference(), std::nullopt);
  EXPECT_EQ(second.changes().idle_hours.ratio(), std::nullopt);
  EXPECT_THAT(render(second, Format::kText, Zone("UTC")),
              testing::HasSubstr("100% of this window's hours were measured, and 10% of the previous one's"));
  // A quarter of an hour without a reading is no reason.
  EXPECT_EQ(summary({{"last", "day"}, {"to", "2026-03-05"}}).changes().used_hours.ratio(), 1);
}

TEST(Changes, EnergyIsComparedOnlyBetweenWindowsMeteredAlike) {
  const auto ratio_against = [](DeviceTime metered_before) {
    Summary summary;
    summary.report.total.amounts = {.allocated = 100, .metered = 50, .energy_millijoules = 8000};
    summary.report.fleet.allocated = 100;
    summary.previous = {{}, {{.allocated = 100, .metered = metered_before, .energy_millijoules = 4000}}};
    return summary.changes().energy_kwh.ratio();
  };
  EXPECT_EQ(ratio_against(49), 1);
  EXPECT_EQ(ratio_against(25), std::nullopt);
  EXPECT_EQ(ratio_against(100), std::nullopt);
}

TEST_F(Summaries, AnyWindowAndAnyPointIsTheSumOfItsBuckets) {
  std::minstd_rand random(1);
  const auto below = [&](std::int64_t end) { return std::uniform_int_distribution<std::int64_t>(0, end - 1)(random); };
  for (int span = 0; span < 30; ++span) {
    const Seconds from = span % 3 * kDay + below(kDay / 2);
    book(SpanKind::kHeld, "u" + std::to_string(span % 4), span, {from, from + 1 + below(kDay / 2)},
         [&](DeviceTime held) { return below(8) == 0 ? std::nullopt : std::optional(held * below(100) / 99); });
  }
  post();
  for (int round = 0; round < 16; ++round) {
    // The older half of the rounds have quarter-hours, and the rest hours, which only whole hours cut exactly.
    if (round == 8) {
      while (ledger::merge_old_buckets(ledger_, kMonday + 100 * kDay)) continue;
    }
    const Seconds grid = round < 8 ? 1 : kHour;
    const Seconds from = kMonday + round_down(below(kDay + kDay / 2), grid);
    const Interval window{from, from + round_up(1 + below(2 * kDay), grid)};
    const std::string user = round % 4 < 2 ? "" : "u1";
    ledger::Query query{
        .from = window.from, .to = window.to, .zone = Zone(round < 8 ? "Asia/Kathmandu" : "Asia/Tokyo")};
    if (!user.empty()) query.where = {{Field::kUser, {user}}};
    EXPECT_EQ(ledger::report_of(ledger_, query).total.amounts, without_peak(held_in(window, user)));
    for (const TimelinePoint& point : timeline(query, round % 2 == 0 ? kHour : kDay).points) {
      EXPECT_EQ(point.bill.amounts, without_peak(held_in(point.time, user)));
    }
    query.by = {Field::kJob};
    EXPECT_EQ(ledger::report_of(ledger_, query).total.amounts, held_in(window, user));
  }
}

TEST_F(Summaries, MoreSpansThanABatchAreCutAlike) {
  for (int device = 0; device < static_cast<int>(ledger::kSpansInBatch) + 3; ++device) {
    book(SpanKind::kHeld, "u1", device, {0, kHour}, at(device % 100));
  }
  post();
  const Interval window{kMonday + 1000, kMonday + kDay};
  EXPECT_EQ(ledger::report_of(ledger_, {.from = window.from, .to = window.to}).total.amounts,
            without_peak(held_in(window)));
}

TEST_F(Summaries, ALargeFleetsWeekIsInWholeUtcDays) {
  const ledger::Query week{
      .from = kMonday + 5 * kHour, .to = kMonday + 7 * kDay + 5 * kHour, .zone = Zone("America/New_York")};
  book(SpanKind::kHeld, "u1", 0, {0, kDay}, at(50));
  post();
  EXPECT_EQ(timeline(week).step, kHour);
  ledger_.database().execute("UPDATE days SET allocated = allocated * 10000");
  const Timeline large = timeline(week);
  EXPECT_EQ(large.step, kDay);
  EXPECT_EQ(large.points.at(0).time, (Interval{*week.from, kMonday + kDay}));
  EXPECT_EQ(timeline(week, kDay).points.at(0).time.length(), kDay);
}

std::vector<double> hours_between_edges(const std::string& zone_name, const char* from, const char* to, Seconds step) {
  const Zone zone(zone_name);
  const auto edges = edges_of({zone.parse(from), zone.parse(to)}, step, zone);
  std::vector<double> hours;
  for (std::size_t i = 1; i < edges.size(); ++i) hours.push_back(static_cast<double>(edges[i] - edges[i - 1]) / kHour);
  return hours;
}

TEST(Edges, FollowTheZonesClocks) {
  EXPECT_THAT(hours_between_edges("Europe/Oslo", "2026-03-28T12:00", "2026-03-31", kDay), ElementsAre(12, 23, 24));
  EXPECT_THAT(hours_between_edges("Europe/Oslo", "2026-10-25", "2026-10-26", 6 * kHour), ElementsAre(7, 6, 6, 6));
  EXPECT_EQ(hours_between_edges("Europe/Oslo", "2026-10-25", "2026-10-26", kHour), std::vector<double>(25, 1));
  EXPECT_THAT(hours_between_edges("Asia/Kolkata", "2026-01-01T00:00Z", "2026-01-01T02:00Z", kHour),
              ElementsAre(0.5, 1, 0.5));
  EXPECT_THAT(hours_between_edges("UTC", "2026-03-01", "2026-03-10", 7 * kDay), ElementsAre(24, 168, 24));
  // Samoa had no 30 December 2011.
  EXPECT_THAT(hours_between_edges("Pacific/Apia", "2011-12-29", "2012-01-01", kDay), ElementsAre(24, 24));
}

}  // namespace
}  // namespace gauger::report
