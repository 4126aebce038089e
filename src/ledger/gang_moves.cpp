#include "ledger/gang_moves.h"

#include "ledger/gang_store.h"
#include "model/conduct.h"

namespace gauger::ledger {
namespace {

// This bounds the answers that a server has on their way.
constexpr std::size_t kShortRunsAtOnce = 500;

// A bucket that a window cuts may have its shortfall outside the window.
Interval days_around(Interval window) { return {round_down(window.from, kDay), round_up(window.to, kDay)}; }

// The columns that a shortfall can change.
Amounts use_of(const Amounts& amounts) {
  return {.used = amounts.used,
          .no_process = amounts.no_process,
          .underused = amounts.underused,
          .estimated = amounts.estimated};
}

Amounts as_gang_wait(const Amounts& use) {
  return {.used = use.used, .estimated = use.estimated, .gang_wait = use.idle()};
}

// By the run's id, and `joined`.
std::map<Id, std::vector<Interval>> shortfalls_in(Database& database, const Scan& scan) {
  const Interval days = days_around(scan.periods.window());
  const auto values = scan.job_values();
  // One job is found by its own index, and otherwise the shortfalls lead.
  const std::string tables = scan.job.empty() ? "shortfalls f CROSS JOIN runs r" : "runs r CROSS JOIN shortfalls f";
  auto row = database.prepare("SELECT r.id, f.started, f.ended FROM " + tables +
                              " WHERE r.run = f.run AND f.ended > ? AND f.ended <= ?" + scan.job_condition("r"));
  row.bind(days.from, days.to);
  for (const std::string& value : values) row.bind(value);
  std::map<Id, std::vector<Interval>> shortfalls;
  while (row.next()) {
    auto& times = shortfalls[row.integer()];
    times.push_back({row.integer(), row.integer()});
  }
  for (auto& [run, times] : shortfalls) times = joined(std::move(times));
  return shortfalls;
}

}  // namespace

TrackedTimes::TrackedTimes(Database& database, Interval window) {
  if (can_hold_gangs(database)) times_ = times_tracked(database, days_around(window));
}

void TrackedTimes::mark(Amounts& amounts, Interval time) const {
  if (!amounts.gang_wait && !overlapping(times_, time).empty()) amounts.gang_wait = 0;
}

struct GangMoves::ShortSpan : SpanRow {
  // Those that it has a part in.
  std::span<const Interval> shortfalls;
};

GangMoves::GangMoves(Database& database, const Scan& scan)
    : periods_(scan.periods), tracked_(database, periods_.window()) {
  if (tracked_.empty()) return;
  for (auto rest = shortfalls_in(database, scan); !rest.empty();) {
    std::map<Id, std::vector<Interval>> some;
    while (!rest.empty() && some.size() < kShortRunsAtOnce) some.insert(rest.extract(rest.begin()));
    move_in_buckets(database, read_short_spans(database, some));
  }
}

const GangMoves::Moves& GangMoves::in(const Interval& period) const {
  static const Moves none;
  const auto found = moves_.find(&period);
  return found == moves_.end() ? none : found->second;
}

// Returns those whose buckets are needed. One that was short throughout, in one period, is moved at once.
std::vector<GangMoves::ShortSpan> GangMoves::read_short_spans(Database& database,
                                                              const std::map<Id, std::vector<Interval>>& shortfalls) {
  static const std::string sql = select_spans() +
                                 " WHERE run_id = ? AND started >= ? AND started < ? AND ended + 0 > ?"
                                 " AND no_process + underused > 0";
  std::vector<ShortSpan> spans;
  auto asked = shortfalls.begin();
  auto answered = shortfalls.begin();
  const auto ask = [&](std::size_t, Statement& select) {
    const auto& [run, times] = *asked++;
    select.bind(run, round_down(times.front().from, kDay), times.back().to, times.front().from);
  };
  database.ask_each(sql, shortfalls.size(), ask, [&](std::size_t, Statement& rows) {
    const auto& times = answered++->second;
    for (const SpanRow& row : read_spans(rows)) {
      ShortSpan span{row, overlapping(times, row.time)};
      const auto periods = periods_.touching(span.time);
      if (span.shortfalls.empty() || periods.empty()) continue;
      if (span.time.within(span.shortfalls.front()).within(periods.front()) == span.time) {
        move(span, span.amounts, span.time);
      } else {
        spans.push_back(std::move(span));
      }
    }
  });
  return spans;
}

void GangMoves::move_in_buckets(Database& database, std::span<const ShortSpan> spans) {
  static const std::string sql = "SELECT started, " + sum_columns() +
                                 " FROM buckets WHERE seconds = ? AND span_id = ? AND started >= ? AND started < ?";
  const auto ask = [&](std::size_t i, Statement& select) {
    const ShortSpan& span = spans[i];
    select.bind(span.bucket_seconds, span.id, span.shortfalls.front().from - span.bucket_seconds + 1,
                span.shortfalls.back().to);
  };
  database.ask_each(sql, spans.size(), ask, [&](std::size_t i, Statement& row) {
    while (row.next()) {
      const Seconds started = row.integer();
      const Interval time = spans[i].time.within({started, started + spans[i].bucket_seconds});
      if (!overlapping(spans[i].shortfalls, time).empty()) move(spans[i], read_sums(row), time);
    }
  });
}

// Puts the bucket's pieces in the place of the even parts that the scan reads.
void GangMoves::move(const ShortSpan& span, const Amounts& bucket, Interval time) {
  const auto difference_in = [&](const Interval& period) -> Amounts& {
    return moves_[&period].try_emplace(span.id, Move{span.kind, span.grouping_id, span.time}).first->second.difference;
  };
  for (const Interval& period : periods_.touching(time))
    difference_in(period) -= use_of(part_within(bucket, time, period));
  for (const BucketPiece& piece : cut_at_shortfalls(bucket, time, span.share, span.shortfalls)) {
    for (const Interval& period : periods_.touching(piece.time)) {
      const Amounts use = use_of(part_within(piece.amounts, piece.time, period));
      difference_in(period) += piece.is_short ? as_gang_wait(use) : use;
    }
  }
}

}  // namespace gauger::ledger
