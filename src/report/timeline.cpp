#include "report/timeline.h"

#include "base/error.h"
#include "base/text.h"
#include "ledger/gang_moves.h"
#include "ledger/tally.h"
#include "views/summary_csv.h"
#include "wire/summary_json.h"

namespace gauger::report {
namespace {

using settings::Zone;

constexpr Seconds kWeekLength = 7 * kDay;
// A month of quarter-hours.
constexpr std::int64_t kMostPoints = 3000;
// More buckets than these take about a second to read.
constexpr std::int64_t kBucketsReadQuickly = 500'000;
constexpr std::array<std::pair<std::string_view, Seconds>, 4> kNamedSteps{
    {{"15m", kQuarterHour}, {"1h", kHour}, {"6h", 6 * kHour}, {"1d", kDay}}};

std::optional<Seconds> step_named(const std::string& name) {
  if (name == "auto") return std::nullopt;
  const auto* step = std::ranges::find(kNamedSteps, name, [](const auto& named) { return named.first; });
  if (step == kNamedSteps.end()) throw UsageError("unknown step " + quote(name) + "; there are auto, 15m, 1h, 6h, 1d");
  return step->second;
}

Seconds finest_step(Interval window, std::size_t most_points) {
  const Seconds least = window.length() / static_cast<Seconds>(most_points);
  for (const auto& [name, step] : kNamedSteps) {
    if (step >= least) return step;
  }
  return round_up(least, kWeekLength);
}

std::vector<Seconds> starts_within_day(cctz::civil_day day, Seconds step, const Zone& zone) {
  const Seconds midnight = zone.start_of(day);
  std::vector<Seconds> starts{midnight};
  if (step <= kHour) {
    // By the time that passes, so that an hour which the clocks repeat has points of its own.
    for (Seconds time = midnight + step, end = zone.start_of(day + 1); time < end; time += step) starts.push_back(time);
  } else {
    for (Seconds time = step; time < kDay; time += step) {
      starts.push_back(cctz::convert(cctz::civil_second(day) + time, zone.rules()).time_since_epoch().count());
    }
  }
  return starts;
}

Interval time_of_job(ledger::Ledger& ledger, const ledger::Query& query) {
  const Report runs = ledger::read_report(ledger, {.by = {Field::kRun}, .job = query.job});
  if (runs.rows.empty()) {
    throw NotFound("the ledger has no job " + quote(query.job) +
                   " that held a device; `gauger report --by job` lists those that it has");
  }
  Interval time = runs.rows.front().item->held;
  for (const ReportRow& run : runs.rows) time = spanning(time, run.item->held);
  return time;
}

// Sets the timeline's step, and returns its edges.
std::vector<Seconds> choose_edges(ledger::Database& database, const ledger::Query& query, const Grain& grain,
                                  Timeline& timeline) {
  const Interval window = *timeline.window;
  timeline.step = grain.step.value_or(finest_step(window, grain.most_points));
  if (window.length() > kMostPoints * timeline.step) {
    throw UsageError("the timeline would have more than " + count_of(kMostPoints, "point") +
                     "; ask for a shorter window or a longer step");
  }
  // Only whole UTC days come from the roll-ups. Two or three of them would be no chart.
  const bool needs_roll_ups = !grain.step && query.job.empty() && window.length() > 3 * kDay &&
                              ledger::buckets_in(database, window) > kBucketsReadQuickly;
  if (needs_roll_ups) timeline.step = std::max(timeline.step, kDay);
  return edges_of(window, timeline.step, needs_roll_ups ? Zone("UTC") : query.zone);
}

void fill_points(ledger::Database& database, ledger::Query query, Interval booked, std::span<const Seconds> edges,
                 Timeline& timeline) {
  query.by.clear();
  ledger::Tally tally(query);
  const ledger::Periods periods(booked, tally.fields(), query.zone, query.prices, edges);
  const auto take = [&](const ledger::Item& item) {
    TimelinePoint& point = timeline.points[std::ranges::upper_bound(edges, item.time.from) - edges.begin() - 1];
    if (tally.is_wanted(item)) point.bill += tally.bill_of(item);
    if (timeline.has_fleet) ledger::count_in_fleet(point.fleet, item);
  };
  const ledger::Scan scan{periods, tally.fields(), query.job, take, query.where};
  ledger::scan_spans(database, scan);
  ledger::scan_claims(database, scan);
}

}  // namespace

std::vector<Seconds> edges_of(Interval window, Seconds step, const Zone& zone) {
  if (window.empty()) return {};
  std::vector<Seconds> edges{window.from};
  cctz::civil_day day(zone.local(window.from));
  if (step > kDay) day = cctz::prev_weekday(day + 1, cctz::weekday::monday);
  for (; zone.start_of(day) < window.to; day += std::max<Seconds>(step / kDay, 1)) {
    for (const Seconds start : starts_within_day(day, step, zone)) {
      if (start > edges.back() && start < window.to) edges.push_back(start);
    }
  }
  edges.push_back(window.to);
  return edges;
}

Timeline read_timeline(ledger::Ledger& ledger, const ledger::Query& query, const Grain& grain) {
  const auto books = ledger::extent_of(ledger.database());
  const bool ends_with_job = !query.job.empty() && !(query.from && query.to);
  Timeline timeline{.window = ledger::window_of(query, ends_with_job ? time_of_job(ledger, query) : books),
                    .step = grain.step.value_or(kQuarterHour),
                    .currency = query.prices.currency,
                    .simulated = ledger.is_simulated().value_or(false),
                    .has_fleet = query.job.empty() && query.where.empty()};
  if (!timeline.window) return timeline;
  const auto edges = choose_edges(ledger.database(), query, grain, timeline);
  const Interval booked = timeline.window->within(books.value_or(Interval{}));
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const Interval time{edges[i - 1], edges[i]};
    timeline.points.push_back({.time = time, .booked = time.within(booked)});
  }
  if (!booked.empty()) fill_points(ledger.database(), query, booked, edges, timeline);
  const ledger::TrackedTimes tracked(ledger.database(), *timeline.window);
  for (TimelinePoint& point : timeline.points) {
    if (point.bill.amounts.allocated == 0) tracked.mark(point.bill.amounts, point.time);
  }
  return timeline;
}

std::string answer_timeline(ledger::Ledger& ledger, const Request& request) {
  const Grain grain{step_named(only_value(request.parameters, "step").value_or("auto"))};
  const ledger::Transaction moment(ledger.database(), ledger::Database::Access::kRead);
  const Timeline timeline = read_timeline(ledger, request.query, grain);
  return request.format == Format::kCsv ? views::timeline_csv(timeline, request.query.zone)
                                        : wire::timeline_json(timeline, request.query.zone);
}

}  // namespace gauger::report
