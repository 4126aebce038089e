#include "ledger/span_store.h"

#include "base/text.h"

namespace gauger::ledger {
namespace {

using Buckets = std::map<Seconds, Amounts>;

constexpr std::string_view kSpanColumns =
    "kind, run_id, device_id, grouping_id, started, ended, share, granted, source, bucket_seconds, ";

// "a = excluded.a, ...", or with `table` given, "a = table.a + excluded.a, ...".
std::string updates_of(std::string_view columns, std::string_view table = {}) {
  std::vector<std::string> updates;
  for (const auto untrimmed : split(columns, ',')) {
    const auto column = trim(untrimmed);
    std::string& update = updates.emplace_back(column).append(" = ");
    if (!table.empty()) update.append(table).append(".").append(column).append(" + ");
    update.append("excluded.").append(column);
  }
  return join(updates, ", ");
}

Buckets read_buckets(Database& database, const SpanRow& span) {
  static const std::string sql =
      "SELECT started, " + amount_columns() + " FROM buckets WHERE seconds = ? AND span_id = ?";
  Buckets buckets;
  auto row = database.prepare(sql);
  for (row.bind(span.bucket_seconds, span.id); row.next();) {
    const Seconds started = row.integer();
    buckets.emplace_hint(buckets.end(), started, read_amounts(row));
  }
  return buckets;
}

void write_buckets(Database& database, const SpanRow& span, const Buckets& buckets) {
  static const std::string sql = "INSERT INTO buckets (seconds, span_id, started, " + amount_columns() + ") VALUES (" +
                                 placeholders(3 + kAmountColumnCount) +
                                 ") ON CONFLICT (seconds, span_id, started) DO UPDATE SET " +
                                 updates_of(amount_columns());
  for (const auto& [started, amounts] : buckets) {
    auto insert = database.prepare(sql);
    bind_amounts(insert.bind(span.bucket_seconds, span.id, started), amounts);
    insert.run();
  }
}

void delete_buckets(Database& database, const SpanRow& span) {
  database.prepare("DELETE FROM buckets WHERE seconds = ? AND span_id = ?").bind(span.bucket_seconds, span.id).run();
}

// The span's own time in the bucket that starts at `started`.
Interval time_in_bucket(const SpanRow& span, Seconds started) {
  return span.time.within({started, started + span.bucket_seconds});
}

void add_to_day(Database& database, const SpanRow& span, const Amounts& change) {
  static const std::string sql = "INSERT INTO days (started, kind, grouping_id, " + sum_columns() + ") VALUES (" +
                                 placeholders(3 + kAmountColumns.size()) +
                                 ") ON CONFLICT (started, kind, grouping_id) DO UPDATE SET " +
                                 updates_of(sum_columns(), "days");
  auto upsert = database.prepare(sql);
  bind_sums(upsert.bind(round_down(span.time.from, kDay), static_cast<int>(span.kind), span.grouping_id), change);
  upsert.run();
}

void take_from_day(Database& database, const SpanRow& span) { add_to_day(database, span, Amounts{} -= span.amounts); }

Id write_row(Database& database, const SpanRow& span) {
  static const std::string columns = std::string(kSpanColumns) + amount_columns();
  static const std::string values = placeholders(split(columns, ',').size());
  static const std::string insert = "INSERT INTO spans (" + columns + ") VALUES (" + values + ") RETURNING id";
  static const std::string update = "UPDATE spans SET (" + columns + ") = (" + values + ") WHERE id = ?";
  auto write = database.prepare(span.id == 0 ? insert : update);
  write.bind(static_cast<int>(span.kind), span.run_id, span.device_id, span.grouping_id, span.time.from, span.time.to,
             span.share, span.granted, span.source, span.bucket_seconds);
  bind_amounts(write, span.amounts);
  if (span.id != 0) write.bind(span.id);
  return write.next() ? write.integer() : span.id;
}

}  // namespace

const std::string& select_spans() {
  static const std::string sql = "SELECT id, " + std::string(kSpanColumns) + amount_columns() + " FROM spans";
  return sql;
}

std::vector<SpanRow> read_spans(Statement& rows) {
  std::vector<SpanRow> spans;
  while (rows.next()) {
    spans.push_back({rows.integer(),
                     static_cast<SpanKind>(rows.integer()),
                     rows.integer(),
                     rows.integer(),
                     rows.integer(),
                     {rows.integer(), rows.integer()},
                     rows.integer(),
                     rows.integer(),
                     std::string(rows.text()),
                     rows.integer(),
                     read_amounts(rows)});
  }
  return spans;
}

std::optional<SpanRow> find_span(Database& database, const SpanRow& like) {
  static const std::string sql =
      select_spans() + " WHERE run_id = ? AND device_id = ? AND kind = ? AND started = ? AND source = ?";
  auto found = read_spans(database.prepare(sql).bind(like.run_id, like.device_id, static_cast<int>(like.kind),
                                                     like.time.from, like.source));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

void save_span(Database& database, const SpanRow* stored, SpanRow span, const Buckets& buckets) {
  span.id = stored != nullptr ? stored->id : 0;
  Buckets all = buckets;
  if (stored != nullptr) all.merge(read_buckets(database, span));
  span.amounts = {};
  for (const auto& [started, amounts] : all) span.amounts += amounts;
  span.amounts.allocated = Int128{span.share} * span.time.length();

  span.id = write_row(database, span);
  write_buckets(database, span, buckets);
  if (stored != nullptr) take_from_day(database, *stored);
  add_to_day(database, span, span.amounts);
}

void cut_span(Database& database, const SpanRow& span, Interval kept) {
  SpanRow rest = span;
  rest.time = span.time.within(kept);
  Buckets buckets;
  for (const auto& [started, amounts] : read_buckets(database, span)) {
    const Interval time = time_in_bucket(span, started);
    if (!time.within(kept).empty()) buckets[started] = part_within(amounts, time, kept);
  }
  delete_buckets(database, span);
  if (rest.time.empty()) {
    take_from_day(database, span);
    database.prepare("DELETE FROM spans WHERE id = ?").bind(span.id).run();
  } else {
    save_span(database, &span, rest, buckets);
  }
}

void narrow_span(Database& database, const SpanRow& span, Share share) {
  Buckets buckets = read_buckets(database, span);
  for (auto& [started, amounts] : buckets) amounts = at_smaller_share(amounts, span.share, share);
  SpanRow narrowed = span;
  narrowed.share = narrowed.granted = share;
  save_span(database, &span, narrowed, buckets);
}

std::vector<Amounts> span_within(Database& database, const SpanRow& span, std::span<const Interval> windows) {
  const Buckets buckets = span.bucket_seconds > 0 ? read_buckets(database, span) : Buckets{};
  std::vector<Amounts> parts;
  for (const Interval window : windows) {
    Amounts& part = parts.emplace_back();
    for (const auto& [started, amounts] : buckets) part += part_within(amounts, time_in_bucket(span, started), window);
    part.allocated = Int128{span.share} * span.time.within(window).length();
  }
  return parts;
}

std::size_t merge_into_hours(Database& database, Seconds time, int most) {
  static const std::string sql = select_spans() + " WHERE bucket_seconds = 900 AND ended <= ? ORDER BY ended LIMIT ?";
  auto spans = read_spans(database.prepare(sql).bind(time, most));
  std::ranges::sort(spans, {}, &SpanRow::id);
  for (SpanRow& span : spans) {
    Buckets hours;
    for (const auto& [started, amounts] : read_buckets(database, span)) hours[round_down(started, kHour)] += amounts;
    delete_buckets(database, span);
    span.bucket_seconds = kHour;
    write_buckets(database, span, hours);
    write_row(database, span);
  }
  return spans.size();
}

}  // namespace gauger::ledger
