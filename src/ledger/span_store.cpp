#include "ledger/span_store.h"

#include "base/text.h"
#include "ledger/batches.h"
#include "ledger/scraped_store.h"

namespace gauger::ledger {
namespace {

constexpr std::int64_t kNeverShipped = -1;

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

// A bucket, with its span.
using SpanBucket = std::pair<const SpanRow*, const Buckets::value_type*>;

void list_buckets(const SpanRow& span, const Buckets& buckets, std::vector<SpanBucket>& list) {
  for (const auto& bucket : buckets) list.emplace_back(&span, &bucket);
}

void write_buckets(Database& database, const std::vector<SpanBucket>& list) {
  static const BatchSql sql{"INSERT INTO buckets (seconds, span_id, started, " + amount_columns() + ") VALUES ",
                            row_of(3 + kAmountColumnCount),
                            " ON CONFLICT (seconds, span_id, started) DO UPDATE SET " + updates_of(amount_columns())};
  in_batches(database, sql, list, [](Statement& insert, const SpanBucket& one) {
    bind_amounts(insert.bind(one.first->bucket_seconds, one.first->id, one.second->first), one.second->second);
  });
}

void write_buckets(Database& database, const SpanRow& span, const Buckets& buckets) {
  std::vector<SpanBucket> list;
  list_buckets(span, buckets, list);
  write_buckets(database, list);
}

void delete_buckets(Database& database, const SpanRow& span) {
  database.prepare("DELETE FROM buckets WHERE seconds = ? AND span_id = ?").bind(span.bucket_seconds, span.id).run();
}

// The span's own time in the bucket that starts at `started`.
Interval time_in_bucket(const SpanRow& span, Seconds started) {
  return span.time.within({started, started + span.bucket_seconds});
}

// What is to be added to the days' roll-ups, in the order of their keys.
class DayChanges {
 public:
  Amounts& of(const SpanRow& span) {
    return changes_[{round_down(span.time.from, kDay), static_cast<int>(span.kind), span.grouping_id}];
  }

  void write(Database& database) const {
    static const BatchSql sql{
        "INSERT INTO days (started, kind, grouping_id, " + sum_columns() + ") VALUES ",
        row_of(3 + kAmountColumns.size()),
        " ON CONFLICT (started, kind, grouping_id) DO UPDATE SET " + updates_of(sum_columns(), "days")};
    in_batches(database, sql, changes_, [](Statement& upsert, const auto& change) {
      const auto& [started, kind, grouping_id] = change.first;
      bind_sums(upsert.bind(started, kind, grouping_id), change.second);
    });
  }

 private:
  std::map<std::tuple<Seconds, int, Id>, Amounts> changes_;
};

const std::string& span_columns() {
  static const std::string columns = std::string(kSpanColumns) + amount_columns();
  return columns;
}

constexpr std::size_t kSpanColumnCount = 10 + kAmountColumnCount;

void bind_span(Statement& write, const SpanRow& span) {
  write.bind(static_cast<int>(span.kind), span.run_id, span.device_id, span.grouping_id, span.time.from, span.time.to,
             span.share, span.granted, span.source, span.bucket_seconds);
  bind_amounts(write, span.amounts);
}

SpanRow read_span(Statement& row) {
  return {row.integer(),           static_cast<SpanKind>(row.integer()),
          row.integer(),           row.integer(),
          row.integer(),           {row.integer(), row.integer()},
          row.integer(),           row.integer(),
          std::string(row.text()), row.integer(),
          read_amounts(row)};
}

bool has_only_grown(const SpanRow& stored, const SpanRow& span, const Buckets& written) {
  const auto lasting = [](const SpanRow& row) {
    return std::tie(row.run_id, row.time.from, row.share, row.granted, row.bucket_seconds);
  };
  return lasting(stored) == lasting(span) && span.time.to >= stored.time.to &&
         (written.empty() || written.begin()->first >= round_down(stored.time.to, kQuarterHour));
}

Id write_row(Database& database, const SpanRow& span, bool only_grown) {
  static const std::string set = "(" + span_columns() + ", revision)";
  static const std::string values = row_of(kSpanColumnCount + 1);
  static const std::string insert = "INSERT INTO spans " + set + " VALUES " + values + " RETURNING id";
  static const std::string grow = "UPDATE spans SET " + set + " = " + values + " WHERE id = ?";
  static const std::string rewrite = "UPDATE spans SET rewritten = 0, " + set + " = " + values + " WHERE id = ?";
  auto write = database.prepare(span.id == 0 ? insert : only_grown ? grow : rewrite);
  bind_span(write, span);
  write.bind(span.source == kByPrometheus ? kNeverShipped : 0);
  if (span.id != 0) write.bind(span.id);
  return write.next() ? write.integer() : span.id;
}

void drop_spans(Database& database, const std::vector<SpanRow>& spans, DayChanges& days) {
  const auto bind_id = [](Statement& statement, const SpanRow& span) { statement.bind(span.id); };
  // A ledger without a lineage has shipped nothing, and so has nothing to take back.
  static const BatchSql note{
      "INSERT INTO dropped_spans SELECT s.id, 0 FROM spans s, lineage WHERE s.revision >= 0 AND s.id IN (", "?",
      ") ON CONFLICT (id) DO UPDATE SET revision = 0"};
  static const BatchSql buckets{"DELETE FROM buckets WHERE seconds IN (900, 3600) AND span_id IN (", "?", ")"};
  static const BatchSql rows{"DELETE FROM spans WHERE id IN (", "?", ")"};
  for (const BatchSql* sql : {&note, &buckets, &rows}) in_batches(database, *sql, spans, bind_id);
  for (const SpanRow& span : spans) days.of(span) -= span.amounts;
}

// Takes out of each span's amounts the stored buckets that its new ones replace.
void forget_replaced_buckets(Database& database, std::vector<TracedSpan>& spans) {
  static const BatchSql sql{
      "SELECT span_id, started, " + sum_columns() + " FROM buckets WHERE seconds IN (900, 3600) AND span_id IN (", "?",
      ") AND started >= ?"};
  std::map<Id, TracedSpan*> by_id;
  Seconds earliest = kEndOfTime;
  for (TracedSpan& span : spans) {
    by_id[span.id] = &span;
    earliest = std::min(earliest, span.buckets.begin()->first);
  }
  const auto bind_id = [](Statement& select, const auto& one) { select.bind(one.first); };
  in_batches(database, sql, by_id, bind_id, [&](Statement& row) {
    for (row.bind(earliest); row.next();) {
      TracedSpan& span = *by_id.at(row.integer());
      if (span.buckets.contains(row.integer())) span.amounts -= read_sums(row);
    }
  });
}

// Gives the new ones their ids.
void write_traced_rows(Database& database, std::vector<TracedSpan>& spans) {
  static const BatchSql sql{
      "INSERT INTO spans (" + span_columns() + ", origin_id, origin_span) VALUES ", row_of(kSpanColumnCount + 2),
      " ON CONFLICT (run_id, device_id, kind, started, source) DO UPDATE SET revision = 0, "
      "rewritten = 0, " +
          updates_of("ended, " + amount_columns()) + " RETURNING run_id, device_id, kind, started, source, id"};
  std::map<SpanIdentity, TracedSpan*> by_identity;
  for (TracedSpan& span : spans) by_identity[identity_of(span)] = &span;
  const auto bind = [](Statement& write, const TracedSpan& span) {
    bind_span(write, span);
    write.bind(span.origin_id, span.origin_span);
  };
  in_batches(database, sql, spans, bind, [&](Statement& row) {
    while (row.next()) {
      const SpanIdentity identity{row.integer(), row.integer(), static_cast<SpanKind>(row.integer()), row.integer(),
                                  std::string(row.text())};
      by_identity.at(identity)->id = row.integer();
    }
  });
}

}  // namespace

const std::string& select_spans() {
  static const std::string sql = "SELECT id, " + span_columns() + " FROM spans";
  return sql;
}

std::vector<SpanRow> read_spans(Statement& rows) {
  std::vector<SpanRow> spans;
  while (rows.next()) spans.push_back(read_span(rows));
  return spans;
}

const std::string& select_traced_spans() {
  static const std::string sql = "SELECT id, " + span_columns() + ", origin_id, origin_span FROM spans";
  return sql;
}

TracedSpan read_traced_span(Statement& row) { return {read_span(row), row.integer(), row.integer()}; }

Buckets read_buckets(Database& database, const SpanRow& span, Seconds from) {
  static const std::string sql =
      "SELECT started, " + amount_columns() + " FROM buckets WHERE seconds = ? AND span_id = ? AND started >= ?";
  Buckets buckets;
  auto row = database.prepare(sql);
  for (row.bind(span.bucket_seconds, span.id, from); row.next();) {
    const Seconds started = row.integer();
    buckets.emplace_hint(buckets.end(), started, read_amounts(row));
  }
  return buckets;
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

  span.id = write_row(database, span, stored != nullptr && has_only_grown(*stored, span, buckets));
  write_buckets(database, span, buckets);
  DayChanges days;
  if (stored != nullptr) days.of(*stored) -= stored->amounts;
  days.of(span) += span.amounts;
  days.write(database);
}

void change_spans(Database& database, SpanChanges changes) {
  DayChanges days;
  drop_spans(database, changes.dropped, days);
  std::vector<TracedSpan>& spans = changes.grown;
  for (const TracedSpan& span : spans) days.of(span) -= span.amounts;
  forget_replaced_buckets(database, spans);
  for (TracedSpan& span : changes.added) spans.emplace_back(std::move(span)).amounts = {};

  std::vector<SpanBucket> buckets;
  for (TracedSpan& span : spans) {
    for (const auto& [started, amounts] : span.buckets) span.amounts += amounts;
    span.amounts.allocated = Int128{span.share} * span.time.length();
    days.of(span) += span.amounts;
    list_buckets(span, span.buckets, buckets);
  }
  write_traced_rows(database, spans);
  write_buckets(database, buckets);
  days.write(database);
}

void regroup_span(Database& database, const SpanRow& span, Id grouping_id) {
  database.prepare("UPDATE spans SET grouping_id = ? WHERE id = ?").bind(grouping_id, span.id).run();
  SpanRow moved = span;
  moved.grouping_id = grouping_id;
  DayChanges days;
  days.of(span) -= span.amounts;
  days.of(moved) += span.amounts;
  days.write(database);
}

void cut_span(Database& database, const SpanRow& span, Interval kept) {
  SpanRow rest = span;
  rest.time = span.time.within(kept);
  Buckets buckets;
  for (const auto& [started, amounts] : read_buckets(database, span)) {
    const Interval time = time_in_bucket(span, started);
    if (!time.within(kept).empty()) buckets[started] = part_within(amounts, time, kept);
  }
  if (rest.time.empty()) return change_spans(database, {.dropped = {span}});
  delete_buckets(database, span);
  save_span(database, &span, rest, buckets);
}

void narrow_span(Database& database, const SpanRow& span, Share share) {
  Buckets buckets = read_buckets(database, span);
  for (auto& [started, amounts] : buckets) amounts = at_smaller_share(amounts, span.share, share);
  SpanRow narrowed = span;
  narrowed.share = narrowed.granted = share;
  save_span(database, &span, narrowed, buckets);
}

Amounts span_within(Database& database, const SpanRow& span, Interval window) {
  const Buckets buckets = span.bucket_seconds > 0 ? read_buckets(database, span) : Buckets{};
  Amounts part;
  for (const auto& [started, amounts] : buckets) part += part_within(amounts, time_in_bucket(span, started), window);
  part.allocated = Int128{span.share} * span.time.within(window).length();
  return part;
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
    // No new revision: a hub merges its own copy.
    database.prepare("UPDATE spans SET bucket_seconds = ? WHERE id = ?").bind(kHour, span.id).run();
  }
  return spans.size();
}

}  // namespace gauger::ledger
