#pragma once

#include <unordered_map>

#include "ledger/scan.h"
#include "ledger/span_store.h"

namespace gauger::ledger {

// When gangs were tracked, on the UTC days of a window. Only then is `gang_wait` known.
class TrackedTimes {
 public:
  TrackedTimes(Database& database, Interval window);

  bool empty() const { return times_.empty(); }
  // Makes an unknown `gang_wait` 0, if gangs were tracked in any of `time`.
  void mark(Amounts& amounts, Interval time) const;

 private:
  std::vector<Interval> times_;
};

// What gangs' shortfalls change in the amounts that one scan reads: differences, in which `allocated` is 0. It reads
// only the spans of pods that were short, and of those only the buckets in which they were.
class GangMoves {
 public:
  // Of one span, in one of the scan's periods.
  struct Move {
    SpanKind kind = SpanKind::kHeld;
    Id grouping_id = 0;
    Interval span_time;
    Amounts difference;
  };
  // By the span's id.
  using Moves = std::unordered_map<Id, Move>;

  GangMoves(Database& database, const Scan& scan);

  const TrackedTimes& tracked() const { return tracked_; }
  // `period` is one of the scan's.
  const Moves& in(const Interval& period) const;

 private:
  struct ShortSpan;

  std::vector<ShortSpan> read_short_spans(Database& database, const std::map<Id, std::vector<Interval>>& shortfalls);
  void move_in_buckets(Database& database, std::span<const ShortSpan> spans);
  void move(const ShortSpan& span, const Amounts& bucket, Interval time);

  const Periods& periods_;
  TrackedTimes tracked_;
  std::unordered_map<const Interval*, Moves> moves_;
};

}  // namespace gauger::ledger
