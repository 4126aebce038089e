#include "ledger/adjustments.h"

#include "ledger/closing.h"
#include "ledger/tally.h"

namespace gauger::ledger {
namespace {

using LineSource = std::function<void(std::span<const Field>, const TakeLine&)>;

// Groups the lines as the query asks, and keeps the rows that do not come to nothing.
void add_adjustments(std::vector<Adjustment>& all, const Closing& month, Seconds billed_at, const Query& query,
                     const LineSource& lines) {
  Tally tally(query);
  const Periods second({billed_at, billed_at + 1}, tally.fields(), query.zone, {});
  std::vector<Field> stored;
  std::ranges::remove_copy_if(tally.fields(), std::back_inserter(stored), is_calendar);
  lines(stored, [&](Item item, std::optional<Money> per_hour) {
    item.amounts.peak_memory_bytes.reset();
    for (const Field field : tally.fields()) {
      if (is_calendar(field)) item[field] = second.label(second.all().front(), field);
    }
    tally.add_line(item, per_hour);
  });
  Report grouped;
  tally.finish(grouped);
  if (query.by.empty()) grouped.rows.push_back({.bill = grouped.total});
  for (ReportRow& row : grouped.rows) {
    const Bill& bill = row.bill;
    if (!bill.amounts.is_nothing() || bill.priced != 0 || bill.charge != 0)
      all.push_back({month.month, std::move(row)});
  }
}

}  // namespace

std::vector<Adjustment> adjustments_of(Database& database, const std::vector<Closing>& closings, const Query& query) {
  const auto is_in_window = [&](Seconds time) {
    return query.from.value_or(0) <= time && time < query.to.value_or(kEndOfTime);
  };
  std::vector<Adjustment> all;
  for (const Closing& month : closings) {
    for (const Closing& later : closings) {
      const Seconds start = later.time.from;
      if (start <= month.time.from || !is_in_window(start)) continue;
      add_adjustments(all, month, start, query, [&](std::span<const Field> fields, const TakeLine& take) {
        read_lines(database, {month.time.from, {start, start + 1}, detail_for(fields)}, fields, take);
      });
    }
    if (const Seconds start = closings.back().time.to; is_in_window(start)) {
      add_adjustments(all, month, start, query, [&](std::span<const Field> fields, const TakeLine& take) {
        scan_differences(database, month, fields, query.zone, query.prices, take);
      });
    }
  }
  return all;
}

}  // namespace gauger::ledger
