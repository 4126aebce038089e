#include "ledger/query.h"

#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "ledger/tally.h"

namespace gauger::ledger {
namespace {

void add_to_fleet(Fleet& fleet, const Item& item) {
  switch (item.kind) {
    case SpanKind::kHeld:
      fleet.allocated += item.amounts.allocated;
      break;
    case SpanKind::kUnwatched:
      fleet.unwatched += item.amounts.allocated;
      break;
    case SpanKind::kCapacity:
      fleet.capacity.amounts += item.amounts;
      break;
    case SpanKind::kDown:
      fleet.down += item.amounts.allocated;
      break;
  }
}

std::optional<Interval> window_of(const Query& query, std::optional<Interval> books) {
  if (!books && !query.from && !query.to) return std::nullopt;
  const Seconds from = query.from.value_or(std::min(books ? books->from : kEndOfTime, query.to.value_or(kEndOfTime)));
  return Interval{from, query.to.value_or(std::max(from, books ? books->to : 0))};
}

// Called within a transaction. With `query.job`, the fleet is left out.
Report read_report(Ledger& ledger, const Query& query) {
  Database& database = ledger.database();
  const auto books = extent_of(database);
  Report report{.window = window_of(query, books), .by = query.by, .currency = query.prices.currency};
  report.simulated = ledger.is_simulated().value_or(false);
  if (!books || report.window->within(*books).empty()) return report;

  Tally tally(query);
  const Periods periods(report.window->within(*books), tally.fields(), query.zone, query.prices);
  const Scan scan{periods, tally.fields(), query.job, [&](const Item& item) {
                    tally.add(item);
                    if (query.job.empty()) add_to_fleet(report.fleet, item);
                  }};
  scan_spans(database, scan);
  scan_claims(database, scan);
  tally.finish(report);
  return report;
}

std::vector<ProcessSummary> processes_of(Database& database, const Query& query, const Report& runs) {
  std::unordered_set<std::string_view> wanted;
  for (const ReportRow& run : runs.rows) wanted.insert(run.labels.front());
  std::vector<ProcessSummary> processes;
  const Periods periods(*runs.window, {}, query.zone, {});
  const Scan of_job{periods, {}, query.job};
  const auto job_values = of_job.job_values();
  auto row = database.prepare(
      "SELECT p.pid, p.name, r.run, d.uuid, p.started, p.ended, p.peak_memory_bytes, p.used FROM runs r "
      "JOIN processes p ON p.run_id = r.id JOIN devices d ON d.id = p.device_id" +
      of_job.job_condition("r") + " ORDER BY p.started, p.pid");
  for (const std::string& value : job_values) row.bind(value);
  while (row.next()) {
    ProcessSummary process{static_cast<int>(row.integer()), std::string(row.text()),        std::string(row.text()),
                           std::string(row.text()),         {row.integer(), row.integer()}, row.optional_integer(),
                           row.optional_integer()};
    if (wanted.contains(process.run_key)) processes.push_back(std::move(process));
  }
  return processes;
}

}  // namespace

Report report_of(Ledger& ledger, const Query& query) {
  const Transaction moment(ledger.database(), Database::Access::kRead);
  return read_report(ledger, query);
}

JobCard card_of(Ledger& ledger, Query query) {
  const Transaction moment(ledger.database(), Database::Access::kRead);
  JobCard card{.id = query.job};
  query.by = {Field::kRun};
  card.runs = read_report(ledger, query);
  if (card.runs.rows.empty()) {
    throw NotFound("the ledger has no job " + quote(query.job) +
                   " that held a device; `gauger report --by job` lists those that it has");
  }
  std::ranges::stable_sort(card.runs.rows, {}, [](const ReportRow& row) { return row.item->held.from; });
  query.by = {Field::kNode, Field::kDevice, Field::kModel};
  card.devices = read_report(ledger, query);
  card.processes = processes_of(ledger.database(), query, card.runs);
  return card;
}

}  // namespace gauger::ledger
