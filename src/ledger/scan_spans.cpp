#include <unordered_map>

#include "ledger/scan.h"
#include "ledger/span_store.h"

namespace gauger::ledger {
namespace {

bool is_rolled_up(Field field) {
  return is_calendar(field) || field == Field::kModel || std::ranges::count(kGroupingFields, field) > 0;
}

bool can_use_days(const Scan& scan) { return scan.job.empty() && std::ranges::all_of(scan.fields, is_rolled_up); }

// The whole UTC days within `period`.
Interval whole_days_of(Interval period) { return {round_up(period.from, kDay), round_down(period.to, kDay)}; }

// Summed by grouping first, so that a year costs its rows and little else.
void scan_days(Database& database, const Scan& scan, const Interval& period, Interval days) {
  static const std::string select_days =
      "SELECT grouping_id, kind, " + sum_columns() + " FROM days WHERE started >= ? AND started < ?";
  static const std::string select_grouping =
      "SELECT " + columns_of(kGroupingFields) + ", model FROM groupings WHERE id = ?";
  constexpr int kKinds = 4;
  std::unordered_map<Id, Amounts> sums;
  auto day = database.prepare(select_days);
  for (day.bind(days.from, days.to); day.next();) {
    const Id grouping = day.integer();
    const Id key = grouping * kKinds + day.integer();
    sums[key] += read_sums(day);
  }
  for (const auto& [key, amounts] : sums) {
    Item item{.kind = static_cast<SpanKind>(key % kKinds), .amounts = amounts};
    auto grouping = database.prepare(select_grouping);
    grouping.bind(key / kKinds).next();
    for (const Field field : kGroupingFields) item[field] = grouping.text();
    item[Field::kModel] = grouping.text();
    scan.hand_over(item, period, days);
  }
}

// `time` starts and ends at midnights, or at the window's own ends, so no span is met twice.
void scan_single_spans(Database& database, const Scan& scan, Interval time) {
  // With a job, its runs lead the search, and the index of ends is kept out of it.
  const std::string tables =
      scan.job.empty() ? "spans s LEFT JOIN runs r ON r.id = s.run_id" : "runs r JOIN spans s ON s.run_id = r.id";
  const std::string ended = scan.job.empty() ? "s.ended" : "s.ended + 0";
  auto row = database.prepare("SELECT s.id, s.kind, s.started, s.ended, s.share, s.bucket_seconds, " +
                              amount_columns() + ", s.source, d.node, d.uuid, d.model" + scan.run_columns_of("r") +
                              " FROM " + tables + " JOIN devices d ON d.id = s.device_id WHERE " + ended + " > ? AND " +
                              ended + " <= ? AND s.started < ?" + scan.job_condition("r"));
  row.bind(time.from, round_up(time.to, kDay), time.to);
  const auto job_values = scan.job_values();
  for (const std::string& value : job_values) row.bind(value);

  // Days have no peak, and that of a window's edges alone would be a wrong one.
  const bool tells_peaks = !can_use_days(scan);
  while (row.next()) {
    SpanRow span{.id = row.integer(), .kind = static_cast<SpanKind>(row.integer())};
    span.time = {row.integer(), row.integer()};
    span.share = row.integer();
    span.bucket_seconds = row.integer();
    Item item{.kind = span.kind, .amounts = read_amounts(row), .source = row.text()};
    for (const Field field : {Field::kNode, Field::kDevice, Field::kModel}) item[field] = row.text();
    scan.read_run_labels(row, item);

    const auto periods = scan.periods.touching(span.time);
    const bool is_whole = periods.size() == 1 && span.time.within(periods.front()) == span.time;
    const auto parts = is_whole ? std::vector{item.amounts} : span_within(database, span, periods);
    for (std::size_t i = 0; i < periods.size(); ++i) {
      item.amounts = parts[i];
      if (!tells_peaks) item.amounts.peak_memory_bytes.reset();
      scan.hand_over(item, periods[i], span.time);
    }
  }
}

}  // namespace

void scan_spans(Database& database, const Scan& scan) {
  Interval rest = scan.periods.window();
  if (can_use_days(scan)) {
    for (const Interval& period : scan.periods.all()) {
      const Interval days = whole_days_of(period);
      if (days.empty()) continue;
      if (rest.from < days.from) scan_single_spans(database, scan, {rest.from, days.from});
      scan_days(database, scan, period, days);
      rest.from = days.to;
    }
  }
  if (!rest.empty()) scan_single_spans(database, scan, rest);
}

}  // namespace gauger::ledger
