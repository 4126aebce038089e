#include "ledger/settling.h"

#include "ledger/span_store.h"

namespace gauger::ledger {
namespace {

constexpr int kCapacity = static_cast<int>(SpanKind::kCapacity);

std::vector<SpanRow> spans_on(Database& database, Id run_id, Id device_id) {
  static const std::string sql = select_spans() + " WHERE run_id = ? AND device_id = ?";
  return read_spans(database.prepare(sql).bind(run_id, device_id));
}

bool is_taken(Database& database, const SpanRow& span) {
  return database.prepare("SELECT 1 FROM spans WHERE run_id = ? AND device_id = ? AND kind = ? AND started = ?")
      .bind(span.run_id, span.device_id, static_cast<int>(span.kind), span.time.from)
      .next();
}

// While the scheduler did not answer, the job's processes were booked to a run that had only the job's id.
void adopt_unnamed(Database& database, const RunRow& run, Interval held) {
  static const std::string sql = select_spans() + " WHERE run_id = ? AND ended > ? AND started < ?";
  for (const RunRow& unnamed : runs_of_job(database, run.run)) {
    if (unnamed.run.submitted) continue;
    for (const SpanRow& span : read_spans(database.prepare(sql).bind(unnamed.id, held.from, held.to))) {
      SpanRow moved = span;
      moved.run_id = run.id;
      moved.grouping_id = grouping_of(database, run.run, span.device_id);
      if (!is_taken(database, moved)) save_span(database, &span, moved);
    }
    database.prepare("UPDATE processes SET run_id = ? WHERE run_id = ? AND ended > ? AND started < ?")
        .bind(run.id, unnamed.id, held.from, held.to)
        .run();
  }
}

void book_unwatched(Database& database, SpanRow span, Interval time) {
  for (Seconds day = round_down(time.from, kDay); day < time.to && !time.empty(); day += kDay) {
    span.time = time.within({day, day + kDay});
    save_span(database, nullptr, span);
  }
}

// Books `span`'s time wherever no run of this job holds the device.
void fill_gaps(Database& database, const SpanRow& span, const RunRow& run) {
  std::vector<RunRow> runs = runs_of_job(database, run.run);
  if (runs.empty()) runs.push_back(run);
  std::vector<Interval> booked;
  for (const RunRow& one : runs) {
    for (const SpanRow& earlier : spans_on(database, one.id, span.device_id)) {
      if (earlier.share > 0) booked.push_back(earlier.time);
    }
  }
  std::ranges::sort(booked, {}, &Interval::from);
  Interval rest = span.time;
  for (const Interval time : booked) {
    book_unwatched(database, span, rest.within({0, time.from}));
    rest.from = std::max(rest.from, time.to);
  }
  book_unwatched(database, span, rest);
}

// When an agent last watched this device, or the one that it is a slice of, before `time`.
Seconds last_watched(Database& database, Id device_id, Seconds time) {
  auto row = database.prepare(
      "SELECT s.ended FROM devices d JOIN devices whole ON whole.node = d.node AND whole.uuid IN (d.uuid, "
      "d.parent_uuid) "
      "JOIN spans s ON s.run_id = 0 AND s.device_id = whole.id AND s.kind = ? "
      "WHERE d.id = ? AND s.started < ? ORDER BY s.started DESC LIMIT 1");
  return row.bind(kCapacity, device_id, time).next() ? row.integer() : 0;
}

void resume(Database& database, SpanRow span, const RunRow& run) {
  const Seconds left_off = last_watched(database, span.device_id, span.time.to);
  if (left_off < span.time.from) return;
  static const std::string sql = select_spans() + " WHERE ended = ? AND run_id = ? AND device_id = ? AND share > 0";
  const auto last = read_spans(database.prepare(sql).bind(left_off, run.id, span.device_id));
  if (last.empty()) return;
  span.time.from = left_off;
  // Its share then, as those who held the rest may be resuming too.
  span.share = span.granted = last.front().share;
  fill_gaps(database, span, run);
}

}  // namespace

void settle(Database& database, const Settlement& settlement, const RunRow& run, Id device_id) {
  const SpanRow unwatched{.kind = SpanKind::kUnwatched,
                          .run_id = run.id,
                          .device_id = device_id,
                          .grouping_id = grouping_of(database, run.run, device_id),
                          .time = settlement.held,
                          .share = settlement.share,
                          .granted = settlement.share,
                          .source = settlement.source};
  if (settlement.kind == Settlement::Kind::kResumed) {
    resume(database, unwatched, run);
    return;
  }
  adopt_unnamed(database, run, settlement.held);
  if (settlement.kind == Settlement::Kind::kEnded) {
    for (const SpanRow& span : spans_on(database, run.id, device_id)) {
      if (span.source == settlement.source && span.time.to > settlement.held.to)
        cut_span(database, span, settlement.held.to);
    }
  }
  fill_gaps(database, unwatched, run);
}

}  // namespace gauger::ledger
