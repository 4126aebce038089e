#include "ledger/posting.h"

#include "ledger/claim_store.h"
#include "ledger/device_store.h"
#include "ledger/history.h"
#include "ledger/revisions.h"
#include "ledger/scraped_store.h"
#include "ledger/settling.h"
#include "ledger/span_store.h"

namespace gauger::ledger {
namespace {

constexpr int kSpansMergedAtOnce = 200;

void post_span(Database& database, const SpanKey& key, const Span& span, const RunRow& run, Id device_id) {
  SpanRow row{.kind = key.kind,
              .run_id = run.id,
              .device_id = device_id,
              .time = {key.started, span.ended},
              .share = span.share,
              .granted = span.granted,
              .source = span.source,
              .bucket_seconds = span.buckets.empty() ? 0 : kQuarterHour};
  const auto stored = find_span(database, row);
  row.grouping_id = stored ? stored->grouping_id : grouping_of(database, run.run, device_id);
  save_span(database, stored ? &*stored : nullptr, row, span.buckets);
}

// Of the spans that have changed since the last revision.
std::vector<BookedTime> times_just_booked(Database& database) {
  std::vector<BookedTime> times;
  for (auto row = database.prepare("SELECT device_id, kind, started, ended FROM spans WHERE revision = 0");
       row.next();) {
    times.push_back({row.integer(), static_cast<SpanKind>(row.integer()), {row.integer(), row.integer()}});
  }
  return times;
}

}  // namespace

void post(Ledger& ledger, const Postings& postings) {
  if (postings.devices.empty() && postings.events.empty() && postings.processes.empty()) return;
  Database& database = ledger.database();
  Transaction transaction(database, Database::Access::kWrite);
  ledger.admit(postings.simulated);
  // What lies before this has been posted, and may since have been trimmed, moved or merged.
  const Seconds booked_until = ledger.booked_until(postings.node);
  if (postings.booked_until < booked_until) return;

  std::map<std::string, Id> devices;
  for (const auto& [uuid, device] : postings.devices) devices[uuid] = save_device(database, postings.node, device);
  std::map<std::string, RunRow> runs{{"", {}}};
  for (const auto& [key, run] : postings.runs) runs[key] = save_run(database, run);
  for (const auto& [key, run] : postings.ended_runs) {
    if (find_run(database, key)) runs[key] = save_run(database, run);
  }

  for (const auto& [key, span] : postings.spans) {
    if (span.ended > booked_until) post_span(database, key, span, runs.at(key.run_key), devices.at(key.device_uuid));
  }
  post_processes(database, postings);
  std::vector<Settling> settlings;
  settlings.reserve(postings.settlements.size());
  for (const Settlement& one : postings.settlements) {
    settlings.push_back(
        {one, &runs.at(one.run_key), &postings.devices.at(one.device_uuid), devices.at(one.device_uuid)});
  }
  settle(database, std::move(settlings));
  yield_history(database, times_just_booked(database));
  for (const auto& [key, run] : runs) reconcile_claims_of(database, run.run);

  post_events(database, postings);
  database
      .prepare("INSERT INTO nodes VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET booked_until = excluded.booked_until")
      .bind(postings.node, postings.booked_until)
      .run();
  number_changes(database);
  transaction.commit();
}

bool merge_old_buckets(Ledger& ledger, Seconds now) {
  Transaction transaction(ledger.database(), Database::Access::kWrite);
  // Whatever the clock says, a span of the last day that was booked may still grow.
  const Seconds until = std::min(now - kQuarterHoursKept, round_down(ledger.booked_until(), kDay));
  const std::size_t merged = merge_into_hours(ledger.database(), until, kSpansMergedAtOnce);
  transaction.commit();
  return merged == kSpansMergedAtOnce;
}

}  // namespace gauger::ledger
