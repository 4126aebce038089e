#include "ledger/settling.h"

#include <ranges>

#include "ledger/span_store.h"
#include "ledger/vacancy.h"
#include "model/snapshot.h"

namespace gauger::ledger {
namespace {

using Kind = Settlement::Kind;

// Those in which the run has a share. A device is known by its UUID, whatever its node has been called.
std::vector<SpanRow> holdings_of(Database& database, Id run_id, const std::string& device_uuid) {
  static const std::string sql = select_spans() + " WHERE run_id = ? AND share > 0 AND source <> 'prometheus'" +
                                 " AND device_id IN (SELECT id FROM devices WHERE uuid = ?)";
  return read_spans(database.prepare(sql).bind(run_id, device_uuid));
}

// While the scheduler did not answer, the job's processes were booked to a run that had only the job's id.
void adopt_unnamed(Database& database, const RunRow& run, Interval held) {
  // A pod has its key before it has a name, and its job may have thousands of others.
  if (!run.run.owner.pod_uid.empty()) return;
  static const std::string sql =
      select_spans() + " WHERE run_id = ? AND ended + 0 > ? AND started < ? AND source <> 'prometheus'";
  for (const RunRow& unnamed : runs_of_job(database, run.run)) {
    if (unnamed.run.submitted || unnamed.id == run.id) continue;
    for (const SpanRow& span : read_spans(database.prepare(sql).bind(unnamed.id, held.from, held.to))) {
      SpanRow moved = span;
      moved.run_id = run.id;
      moved.grouping_id = grouping_of(database, run.run, span.device_id);
      if (!find_span(database, moved)) save_span(database, &span, moved);
    }
    database.prepare("UPDATE processes SET revision = 0, run_id = ? WHERE run_id = ? AND ended > ? AND started < ?")
        .bind(run.id, unnamed.id, held.from, held.to)
        .run();
  }
}

// Takes away what was booked after the scheduler's end. What was guessed from the job's processes is cut to the
// scheduler's start and share; a process that outlives the job goes on holding.
void trim_spans(Database& database, const Settling& settling) {
  const auto holdings = [&] { return holdings_of(database, settling.run->id, settling.device_uuid); };
  const auto is_guess = [&](const SpanRow& span) {
    return span.source == kByProcess && !span.time.within(settling.held).empty();
  };
  for (const SpanRow& span : holdings()) {
    if (is_guess(span) && span.time.from < settling.held.from) {
      cut_span(database, span, {settling.held.from, kEndOfTime});
    } else if (settling.kind == Kind::kEnded && span.source != kByProcess && span.time.to > settling.held.to) {
      cut_span(database, span, {0, settling.held.to});
    }
  }
  for (const SpanRow& span : holdings()) {
    if (is_guess(span) && span.share > settling.share) narrow_span(database, span, settling.share);
  }
}

// Books `time`, which has no readings, as far as nobody else has the device.
void book_vacant(Database& database, const Settling& settling, Interval time) {
  for (const Vacancy& vacancy : vacancies_of(database, *settling.device, time, settling.share)) {
    for (Seconds day = round_down(vacancy.time.from, kDay); day < vacancy.time.to; day += kDay) {
      save_span(database, nullptr,
                {.kind = vacancy.watched ? SpanKind::kHeld : SpanKind::kUnwatched,
                 .run_id = settling.run->id,
                 .device_id = settling.device_id,
                 .grouping_id = grouping_of(database, settling.run->run, settling.device_id),
                 .time = vacancy.time.within({day, day + kDay}),
                 .share = vacancy.share,
                 .granted = settling.share,
                 .source = settling.source});
    }
  }
}

// Books the parts of the time held in which the run has no share of the device yet.
void fill_gaps(Database& database, const Settling& settling) {
  auto booked = holdings_of(database, settling.run->id, settling.device_uuid);
  std::ranges::sort(booked, {}, [](const SpanRow& span) { return span.time.from; });
  Interval rest = settling.held;
  for (const SpanRow& span : booked) {
    book_vacant(database, settling, rest.within({0, span.time.from}));
    rest.from = std::max(rest.from, span.time.to);
  }
  book_vacant(database, settling, rest);
}

void resume(Database& database, Settling settling) {
  const Seconds left_off = last_watched(database, *settling.device, settling.held.to);
  if (left_off < settling.held.from) return;
  const auto booked = holdings_of(database, settling.run->id, settling.device_uuid);
  const auto last = std::ranges::find(booked, left_off, [](const SpanRow& span) { return span.time.to; });
  if (last == booked.end()) return;
  settling.held.from = left_off;
  // Its share then, as those who held the rest may be resuming too.
  settling.share = last->share;
  fill_gaps(database, settling);
}

// After a pause, the scheduler's first answer may be an old one, which has a job running past its end.
void stop_at_ends(std::vector<Settling>& settlings) {
  std::map<std::pair<Id, Id>, Seconds> ends;
  for (Settling& settling : std::views::reverse(settlings)) {
    const std::pair holding(settling.run->id, settling.device_id);
    if (settling.kind == Kind::kEnded) ends.try_emplace(holding, settling.held.to);
    const auto end = ends.find(holding);
    if (end != ends.end() && settling.kind != Kind::kResumed)
      settling.held.to = std::min(settling.held.to, end->second);
  }
}

}  // namespace

void settle(Database& database, std::vector<Settling> settlings) {
  stop_at_ends(settlings);
  // Every run gives back before any takes, and a scheduler's record goes before a process's survival.
  const auto resumed =
      std::ranges::stable_partition(settlings, [](const auto& one) { return one.kind != Kind::kResumed; });
  const std::span scheduled(settlings.begin(), resumed.begin());
  for (const Settling& settling : scheduled) {
    adopt_unnamed(database, *settling.run, settling.held);
    trim_spans(database, settling);
  }
  for (const Settling& settling : scheduled) fill_gaps(database, settling);
  for (const Settling& settling : resumed) resume(database, settling);
}

}  // namespace gauger::ledger
