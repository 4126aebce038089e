#include "ledger/billed.h"

#include "ledger/gang_store.h"
#include "ledger/rows.h"

namespace gauger::ledger {
namespace {

constexpr auto kBilledFields = kFieldsThrough<Field::kModel>;

}  // namespace

std::vector<Closing> closings_of(Database& database) {
  std::vector<Closing> closings;
  if (!database.has_table("closings")) return closings;
  auto row = database.prepare("SELECT month, started, ended, currency, had_prices FROM closings ORDER BY started");
  while (row.next()) {
    closings.push_back(
        {std::string(row.text()), {row.integer(), row.integer()}, std::string(row.text()), row.integer() != 0});
  }
  return closings;
}

std::vector<Field> fields_at(Detail detail) {
  if (detail == Detail::kWhole) return {kBilledFields.begin(), kBilledFields.end()};
  std::vector fields(kGroupingFields.begin(), kGroupingFields.end());
  fields.push_back(Field::kModel);
  return fields;
}

Detail detail_for(std::span<const Field> fields) {
  const auto rolled_up = fields_at(Detail::kRolledUp);
  const auto is_kept = [&](Field field) { return is_calendar(field) || std::ranges::count(rolled_up, field) > 0; };
  return std::ranges::all_of(fields, is_kept) ? Detail::kRolledUp : Detail::kWhole;
}

void read_lines(Database& database, const LineRange& range, std::span<const Field> fields, const TakeLine& take) {
  std::vector<Field> stored;
  std::ranges::remove_copy_if(fields, std::back_inserter(stored), is_calendar);
  auto row = database.prepare("SELECT kind, started, ended, source, per_hour, " + amount_columns() +
                              (can_hold_gangs(database) ? ", gang_wait" : ", CAST(NULL AS BIGINT)") +
                              (stored.empty() ? "" : ", " + columns_of(stored)) +
                              " FROM billed WHERE for_month = ? AND rolled_up = ? AND billed_in >= ? AND billed_in < ?"
                              " AND ended > ? AND started < ?");
  row.bind(range.for_month, static_cast<int>(range.detail), range.billed_in.from, range.billed_in.to, range.time.from,
           range.time.to);
  while (row.next()) {
    Item item{.kind = static_cast<SpanKind>(row.integer()), .time = {row.integer(), row.integer()}};
    item.source = row.text();
    const auto per_hour = row.optional_integer();
    item.amounts = read_amounts(row);
    item.amounts.gang_wait = row.optional_integer();
    for (const Field field : stored) item[field] = row.text();
    take(item, per_hour);
  }
}

void write_line(Database& database, Seconds for_month, Seconds billed_in, Detail detail, const Item& item,
                std::optional<Money> per_hour) {
  static const std::string sql =
      "INSERT INTO billed (for_month, billed_in, rolled_up, kind, started, ended, source, per_hour, " +
      amount_columns() + ", gang_wait, " + columns_of(kBilledFields) + ") VALUES (" +
      placeholders(9 + kAmountColumnCount + kBilledFields.size()) + ")";
  auto insert = database.prepare(sql);
  insert.bind(for_month, billed_in, static_cast<int>(detail), static_cast<int>(item.kind), item.time.from, item.time.to,
              item.source, per_hour);
  bind_amounts(insert, item.amounts);
  if (item.amounts.gang_wait) {
    insert.bind(*item.amounts.gang_wait);
  } else {
    insert.bind(std::optional<std::int64_t>());
  }
  for (const Field field : kBilledFields) insert.bind(item[field]);
  insert.queue();
}

void LineSums::add(const Item& item, std::optional<Money> per_hour) {
  Key key{item.kind, per_hour, {}};
  for (const Field field : fields_) std::get<2>(key).emplace_back(item[field]);
  Sum& sum = sums_.try_emplace(std::move(key), Sum{item.time, {}, std::string(item.source)}).first->second;
  sum.time = spanning(sum.time, item.time);
  sum.amounts += item.amounts;
  sum.amounts.peak_memory_bytes.reset();
}

void LineSums::for_each(const TakeLine& take) const {
  for (const auto& [key, sum] : sums_) {
    if (sum.amounts.is_nothing()) continue;
    const auto& [kind, per_hour, labels] = key;
    Item item{.kind = kind, .time = sum.time, .amounts = sum.amounts, .source = sum.source};
    for (std::size_t i = 0; i < labels.size(); ++i) item[fields_[i]] = labels[i];
    take(item, per_hour);
  }
}

}  // namespace gauger::ledger
