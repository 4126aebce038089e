#include "ledger/scan.h"

#include <fmt/core.h>

#include "ledger/rows.h"

namespace gauger::ledger {

void Scan::hand_over(Item& item, const Interval& period, Interval time) const {
  item.time = time.within(period);
  for (const Field field : fields) {
    if (is_calendar(field)) item[field] = periods.label(period, field);
  }
  take(item);
}

std::string Scan::run_columns_of(std::string_view table) const {
  std::string columns;
  for (const Field field : fields) {
    if (field <= Field::kRun) columns.append(", ").append(columns_of({&field, 1}, table));
  }
  return columns;
}

void Scan::read_run_labels(Statement& row, Item& item) const {
  for (const Field field : fields) {
    if (field <= Field::kRun) item[field] = row.text();
  }
}

std::string Scan::job_condition(std::string_view table) const {
  if (job.empty()) return {};
  return fmt::format(
      " AND (({0}.job = ? AND {0}.job <> '') OR ({0}.job_alias <> '' AND {0}.job_alias = ?)"
      " OR ({0}.job_alias <> '' AND {0}.job_alias > ? AND {0}.job_alias < ?)"
      " OR ({0}.job_alias <> '' AND {0}.job_alias > ? AND {0}.job_alias < ?))",
      table);
}

std::vector<std::string> Scan::job_values() const {
  if (job.empty()) return {};
  // In the order of bytes, ',' follows '+' and '`' follows '_'.
  return {job, job, job + "+", job + ",", job + "_", job + "`"};
}

std::optional<Interval> extent_of(Database& database) {
  // No span crosses a midnight, so the first to start is among those that end within a day of the first to end.
  auto row = database.prepare(
      "SELECT MIN(started), MAX(ended) FROM ("
      "SELECT started, ended FROM spans WHERE ended <= (SELECT MIN(ended) FROM spans) + 86400 "
      "UNION ALL SELECT MAX(ended), MAX(ended) FROM spans "
      "UNION ALL SELECT started, ended FROM imports WHERE ended > started) AS ends");
  row.next();
  const auto from = row.optional_integer();
  return from ? std::optional(Interval{*from, row.integer()}) : std::nullopt;
}

}  // namespace gauger::ledger
