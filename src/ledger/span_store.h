#pragma once

#include "ledger/rows.h"
#include "model/postings.h"

// Spans, their buckets and their days. These are the only writers of the three tables, and keep them in step.
// All are called within a transaction.
namespace gauger::ledger {

struct SpanRow {
  // 0 until it is saved.
  Id id = 0;
  SpanKind kind = SpanKind::kHeld;
  Id run_id = 0;
  Id device_id = 0;
  Id grouping_id = 0;
  Interval time;
  Share share = 0;
  Share granted = 0;
  std::string source;
  Seconds bucket_seconds = 0;
  Amounts amounts;
};

// No two spans have the same.
using SpanIdentity = std::tuple<Id, Id, SpanKind, Seconds, std::string>;
inline SpanIdentity identity_of(const SpanRow& span) {
  return {span.run_id, span.device_id, span.kind, span.time.from, span.source};
}

using Buckets = std::map<Seconds, Amounts>;

// A span, with the ledger that it came from and its id there. Both are 0 for this ledger's own.
struct TracedSpan : SpanRow {
  Id origin_id = 0;
  Id origin_span = 0;
  // Those that are to be written.
  Buckets buckets;
};

// What a shipment does to the spans.
struct SpanChanges {
  std::vector<SpanRow> dropped;
  std::vector<TracedSpan> added;
  // Each as it is stored, but for its later end and the buckets that are new or have changed.
  std::vector<TracedSpan> grown;
};

// `SELECT ... FROM spans`, for `read_spans`.
const std::string& select_spans();
std::vector<SpanRow> read_spans(Statement& rows);

// The same two with origins, for a ledger of the newest format.
const std::string& select_traced_spans();
TracedSpan read_traced_span(Statement& row);

// Those that start at `from` or later.
Buckets read_buckets(Database& database, const SpanRow& span, Seconds from = 0);

// The stored span with the same run, device, kind, start and source.
std::optional<SpanRow> find_span(Database& database, const SpanRow& like);

// Makes or changes a span, and writes these quarter-hours of it. Its amounts are worked out here.
// `stored` is the row as it is now, or null.
void save_span(Database& database, const SpanRow* stored, SpanRow span, const std::map<Seconds, Amounts>& buckets = {});

// Makes all of the changes in a few statements, and writes the days last and in the order of their keys.
void change_spans(Database& database, SpanChanges changes);

// Moves a span to another roll-up.
void regroup_span(Database& database, const SpanRow& span, Id grouping_id);

// Takes away all of a span that is not within `kept`.
void cut_span(Database& database, const SpanRow& span, Interval kept);

// Books a span anew at a smaller share.
void narrow_span(Database& database, const SpanRow& span, Share share);

Amounts span_within(Database& database, const SpanRow& span, Interval window);

// Merges the quarter-hours of at most `most` spans that ended by `time` into hours. Returns how many it did.
std::size_t merge_into_hours(Database& database, Seconds time, int most);

}  // namespace gauger::ledger
