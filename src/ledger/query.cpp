#include "ledger/query.h"

#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "ledger/adjustments.h"
#include "ledger/closing.h"
#include "ledger/gang_moves.h"
#include "ledger/tally.h"

namespace gauger::ledger {
namespace {

// Gives the tally and the fleet what was billed for `part` of a closed month.
void read_billed(Database& database, const Closing& month, Interval part, const settings::Zone& zone, Tally& tally,
                 Fleet& fleet) {
  const Periods periods(part, tally.fields(), zone, {});
  const Detail needed = detail_for(tally.fields());
  const Detail detail = part == month.time && periods.all().size() == 1 ? needed : Detail::kWhole;
  const LineRange range{month.time.from, {month.time.from, month.time.from + 1}, detail, part};
  read_lines(database, range, tally.fields(), [&](const Item& line, std::optional<Money> per_hour) {
    for (const Interval& period : periods.touching(line.time)) {
      Item item = line;
      item.time = line.time.within(period);
      item.amounts = part_within(line.amounts, line.time, period);
      // As in an open month, where the days' roll-ups have none.
      if (needed == Detail::kRolledUp) item.amounts.peak_memory_bytes.reset();
      for (const Field field : tally.fields()) {
        if (is_calendar(field)) item[field] = periods.label(period, field);
      }
      tally.add_line(item, per_hour);
      count_in_fleet(fleet, item);
    }
  });
}

void read_open(Database& database, const Query& query, Interval part, Tally& tally, Fleet& fleet) {
  const Periods periods(part, tally.fields(), query.zone, query.prices);
  const auto take = [&](const Item& item) { tally.add(item); };
  scan_books(database, {periods, tally.fields(), query.job, take, query.where}, fleet);
}

// `used` are those of the window's parts that had prices. One that was not named goes with any.
std::string one_currency(std::set<std::string> used, const PriceList& prices) {
  if (used.size() > 1) used.erase("");
  if (used.size() < 2) return used.empty() ? prices.currency : *used.begin();
  throw UsageError("this window has bills in " + quote(*used.begin()) + " and in " + quote(*used.rbegin()) +
                   ", as the currency changed after a month was closed; ask for each month by itself");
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

std::optional<Interval> window_of(const Query& query, std::optional<Interval> books) {
  if (!books && !query.from && !query.to) return std::nullopt;
  const Seconds from = query.from.value_or(std::min(books ? books->from : kEndOfTime, query.to.value_or(kEndOfTime)));
  return Interval{from, query.to.value_or(std::max(from, books ? books->to : 0))};
}

Report read_report(Ledger& ledger, const Query& query) {
  Database& database = ledger.database();
  const auto books = extent_of(database);
  Report report{.window = window_of(query, books), .by = query.by, .currency = query.prices.currency};
  report.simulated = ledger.is_simulated().value_or(false);
  if (!report.window) return report;

  Tally tally(query);
  std::set<std::string> currencies;
  const auto add_open = [&](Interval time) {
    const Interval part = time.within(books.value_or(Interval{}));
    if (part.empty()) return;
    read_open(database, query, part, tally, report.fleet);
    if (!query.prices.prices.empty()) currencies.insert(query.prices.currency);
  };
  const auto closings = query.job.empty() ? closings_of(database) : std::vector<Closing>{};
  if (query.from && query.to) check_zone_of_months(*report.window, closings, query.zone);
  Interval rest = *report.window;
  for (const Closing& month : closings) {
    const Interval part = month.time.within(rest);
    if (part.empty()) continue;
    add_open({rest.from, part.from});
    read_billed(database, month, part, query.zone, tally, report.fleet);
    report.closed_months.push_back(month.month);
    if (month.had_prices) currencies.insert(month.currency);
    rest.from = part.to;
  }
  add_open(rest);
  tally.finish(report);
  if (report.total.amounts.allocated == 0)
    TrackedTimes(database, *report.window).mark(report.total.amounts, *report.window);
  report.currency = one_currency(currencies, query.prices);
  report.adjustments = adjustments_of(database, closings, query);
  return report;
}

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
    throw NotFound("the ledger has no job " + quote(query.job) + " that held a device" +
                   (query.from || query.to ? " in that window" : "") +
                   "; `gauger report --by job` lists those that it has");
  }
  std::ranges::stable_sort(card.runs.rows, {}, [](const ReportRow& row) { return row.item->held.from; });
  query.by = {Field::kNode, Field::kDevice, Field::kModel};
  card.devices = read_report(ledger, query);
  card.processes = processes_of(ledger.database(), query, card.runs);
  return card;
}

}  // namespace gauger::ledger
