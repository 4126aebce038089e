#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/rows.h"

// A report by user against one SQL scan of the same ledger's buckets.
namespace gauger::bench {

using ByUser = std::map<std::string, Amounts>;

inline constexpr double kTargetRatio = 10;

inline std::int64_t rows_in(ledger::Ledger& ledger, const std::string& table) {
  auto row = ledger.database().prepare("SELECT COUNT(*) FROM " + table);
  return row.next() ? row.integer() : 0;
}

// The buckets are summed in the order of their key, so that only their spans are joined and sorted.
inline ByUser scan_buckets(ledger::Database& database, Interval window) {
  std::vector<std::string> sums;
  sums.reserve(kAmountColumns.size());
  for (const auto& column : kAmountColumns) sums.push_back(fmt::format("SUM(b.{0}) AS {0}", column.name));
  auto row = database.prepare(fmt::format(
      "SELECT r.user, {0} FROM (SELECT span_id, {0} FROM buckets b WHERE started >= ? AND started < ? "
      "GROUP BY seconds, span_id) b JOIN spans s ON s.id = b.span_id JOIN runs r ON r.id = s.run_id GROUP BY r.user",
      join(sums, ", ")));
  ByUser by_user;
  for (row.bind(window.from, window.to); row.next();) {
    const std::string user(row.text());
    by_user[user] = ledger::read_sums(row);
  }
  return by_user;
}

// The better of two runs, each on a new connection.
inline double seconds_to_read(const std::filesystem::path& location, const std::function<void(ledger::Ledger&)>& read) {
  std::chrono::duration<double> best = std::chrono::hours(24);
  for (int i = 0; i < 2; ++i) {
    const auto start = std::chrono::steady_clock::now();
    ledger::Ledger reader(location, ledger::Ledger::Access::kRead);
    read(reader);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

// Prints both times, and throws unless both give the same sums.
inline bool beats_the_scan(const std::filesystem::path& location, const ledger::Query& query) {
  ByUser reported;
  ByUser scanned;
  const double report = seconds_to_read(location, [&](ledger::Ledger& reader) {
    for (const ReportRow& row : report_of(reader, query).rows) reported[row.labels.front()] = row.bill.amounts;
  });
  const double scan = seconds_to_read(
      location, [&](ledger::Ledger& reader) { scanned = scan_buckets(reader.database(), {*query.from, *query.to}); });
  if (reported != scanned) throw Error("the report and the scan disagree");
  fmt::print("  report:   {:.3f} s\n  SQL scan: {:.3f} s\n  {:.1f} times faster, with the same sums for {}\n", report,
             scan, scan / report, count_of(std::ssize(scanned), "user"));
  return scan >= kTargetRatio * report;
}

}  // namespace gauger::bench
