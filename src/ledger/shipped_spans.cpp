#include "ledger/shipped_spans.h"

#include <set>
#include <utility>

#include "ledger/batches.h"
#include "model/conduct.h"

namespace gauger::ledger {
namespace {

using Stretches = std::vector<Interval>;

Stretches outside_of(Interval time, Stretches holes) { return without({&time, 1}, joined(std::move(holes))); }

// Spans, by what makes them the books of one thing on one day.
class Rivals {
 public:
  explicit Rivals(const ShipmentIds& ids) : ids_(ids) {}

  void add(const SpanRow& span) { spans_[key_of(span, span.device_id, span.run_id, span.kind)].push_back(&span); }

  // Those of the same run, or the fleet's of the same kind, on that device.
  const std::vector<const SpanRow*>& like(const SpanRow& span) const {
    return found(key_of(span, span.device_id, span.run_id, span.kind));
  }

  // The times of `span` that these have the better claim to. `came_first` says who wins between equals.
  Stretches covering(const SpanRow& span, bool came_first) const {
    const auto& watches = found(key_of(span, ids_.physical.at(span.device_id), 0, SpanKind::kCapacity));
    Stretches times;
    for (const auto* spans : {&watches, &like(span)}) {
      for (const SpanRow* other : *spans) {
        const bool yields = other->kind == SpanKind::kUnwatched && (span.kind != SpanKind::kUnwatched || !came_first);
        if (const Interval both = other->time.within(span.time); !yields && !both.empty()) times.push_back(both);
      }
    }
    return times;
  }

 private:
  using Key = std::tuple<Id, Id, SpanKind, Seconds>;

  static Key key_of(const SpanRow& span, Id device, Id run, SpanKind kind) {
    return {device, run, run == 0 ? kind : SpanKind::kHeld, round_down(span.time.from, kDay)};
  }

  const std::vector<const SpanRow*>& found(const Key& key) const {
    static const std::vector<const SpanRow*> none;
    const auto entry = spans_.find(key);
    return entry == spans_.end() ? none : entry->second;
  }

  const ShipmentIds& ids_;
  std::map<Key, std::vector<const SpanRow*>> spans_;
};

// By their ids in the origin. One span there is several here if others' books cut it.
std::map<Id, std::vector<TracedSpan>> stored_before(Database& database, const Shipment& shipment, Id origin) {
  static const BatchSql sql{select_traced_spans() + " WHERE origin_span IN (", "?",
                            ") AND origin_id = ? AND origin_id > 0"};
  std::set<Id> wanted(shipment.dropped_spans.begin(), shipment.dropped_spans.end());
  for (const ShippedSpan& span : shipment.spans) wanted.insert(span.id);
  std::map<Id, std::vector<TracedSpan>> stored;
  in_batches(database, sql, wanted, kBindItself, [&](Statement& row) {
    for (row.bind(origin); row.next();) {
      const TracedSpan span = read_traced_span(row);
      stored[span.origin_span].push_back(span);
    }
  });
  return stored;
}

// The time that some of a shipment's spans cover.
struct SpanReach {
  Interval time{kEndOfTime, 0};
  Seconds first_whole = kEndOfTime;

  void take_in(const ShippedSpan& span) {
    time = spanning(time, span.time);
    if (!span.grown) first_whole = std::min(first_whole, span.time.from);
  }
};

// By their ids: other origins' spans that the shipment's may meet, and its own origin's that a new one may replace.
// Each query names one device, as PostgreSQL would otherwise plan to go through the whole fleet's spans.
std::map<Id, TracedSpan> neighbours_of(Database& database, const Shipment& shipment, const ShipmentIds& ids) {
  static const std::string within_reach =
      " AND device_id = ? AND started >= ? AND started < ? AND (origin_id <> ? OR started >= ?)"
      " AND source <> 'prometheus'";
  static const std::string unwatched = select_traced_spans() + " WHERE kind = 1" + within_reach;
  static const std::string of_run = select_traced_spans() + " WHERE kind IN (0, 2, 3) AND run_id = ?" + within_reach;
  std::map<std::pair<Id, Id>, SpanReach> by_run_and_device;
  for (const ShippedSpan& span : shipment.spans) {
    const Id device = ids.devices[span.device];
    by_run_and_device[{span.run ? ids.runs[*span.run] : 0, device}].take_in(span);
    by_run_and_device[{0, ids.physical.at(device)}].take_in(span);
  }
  const std::vector of_runs(by_run_and_device.begin(), by_run_and_device.end());
  std::vector<std::pair<Id, SpanReach>> of_devices;
  for (const auto& [device, physical] : ids.physical) {
    const auto found = by_run_and_device.find({0, physical});
    if (found != by_run_and_device.end()) of_devices.emplace_back(device, found->second);
  }

  std::map<Id, TracedSpan> neighbours;
  const auto bind = [&](Statement& select, Id device, const SpanReach& reach) {
    select.bind(device, round_down(reach.time.from, kDay), reach.time.to, ids.origin, reach.first_whole);
  };
  const auto read = [&](std::size_t, Statement& row) {
    while (row.next()) {
      const TracedSpan span = read_traced_span(row);
      neighbours.emplace(span.id, span);
    }
  };
  database.ask_each(
      unwatched, of_devices.size(),
      [&](std::size_t i, Statement& select) { bind(select, of_devices[i].first, of_devices[i].second); }, read);
  database.ask_each(
      of_run, of_runs.size(),
      [&](std::size_t i, Statement& select) {
        const auto& [key, reach] = of_runs[i];
        bind(select.bind(key.first), key.second, reach);
      },
      read);
  return neighbours;
}

TracedSpan as_row(const ShippedSpan& span, const ShipmentIds& ids) {
  return {{.kind = span.kind,
           .run_id = span.run ? ids.runs[*span.run] : 0,
           .device_id = ids.devices[span.device],
           .time = span.time,
           .share = span.share,
           .granted = span.granted,
           .source = span.source,
           .bucket_seconds = span.bucket_seconds},
          ids.origin,
          span.id,
          span.buckets};
}

bool grows_into(const SpanRow& stored, const TracedSpan& span) {
  return identity_of(stored) == identity_of(span) && stored.share == span.share && stored.granted == span.granted &&
         stored.bucket_seconds == span.bucket_seconds && stored.time.to <= span.time.to &&
         stored.time.to >= span.buckets.begin()->first;
}

// Where an older copy of the ledger had the rest of the bucket, the difference is exact. Otherwise it is cut by time.
Amounts bucket_within(Database& database, const TracedSpan& span, Seconds started, Interval kept,
                      const Rivals& others) {
  const Amounts& whole = span.buckets.at(started);
  const Interval time = span.time.within({started, started + span.bucket_seconds});
  const Amounts by_time = part_within(whole, time, kept);
  if (time.within(kept) == time) return by_time;
  Amounts rest = whole;
  for (const SpanRow* other : others.like(span)) {
    const bool is_copy = other->kind == span.kind && other->share == span.share && !other->time.within(time).empty();
    if (is_copy) rest -= span_within(database, *other, time);
  }
  return rest != whole && rest.allocated == by_time.allocated && is_sound_bucket(rest) ? rest : by_time;
}

TracedSpan piece_of(Database& database, const TracedSpan& span, Interval kept, const Rivals& others) {
  TracedSpan piece{span, span.origin_id, span.origin_span};
  piece.time = kept;
  if (span.bucket_seconds == 0) return piece;
  for (Seconds started = round_down(kept.from, span.bucket_seconds); started < kept.to;
       started += span.bucket_seconds) {
    piece.buckets[started] = bucket_within(database, span, started, kept, others);
  }
  return piece;
}

// What a span keeps. Time that it has here already is its own, whatever came after.
Stretches uncontested(const TracedSpan& span, const std::vector<TracedSpan>& stored, const Rivals& others) {
  Stretches own;
  for (const TracedSpan& piece : stored) own.push_back(piece.time);
  Stretches lost;
  for (const Interval time : others.covering(span, true))
    std::ranges::copy(outside_of(time, own), std::back_inserter(lost));
  return outside_of(span.time, lost);
}

// Other ledgers' unwatched spans give way to what the shipment has watched.
void cut_unwatched(const std::map<Id, TracedSpan>& neighbours, const ShipmentIds& ids, SpanChanges& changes) {
  Rivals shipped(ids);
  for (const auto* spans : {&changes.added, &changes.grown}) {
    for (const TracedSpan& span : *spans) shipped.add(span);
  }
  std::vector<TracedSpan> rests;
  for (const auto& [id, other] : neighbours) {
    if (other.origin_id == ids.origin || other.kind != SpanKind::kUnwatched) continue;
    const Stretches watched = shipped.covering(other, false);
    if (watched.empty()) continue;
    changes.dropped.push_back(other);
    for (const Interval time : outside_of(other.time, watched)) rests.emplace_back(other).time = time;
  }
  std::ranges::move(rests, std::back_inserter(changes.added));
}

// A stored span that has the identity of a new one has since changed in its origin, and will come again.
void make_way(const std::map<Id, TracedSpan>& neighbours, SpanChanges& changes) {
  std::set<SpanIdentity> identities;
  std::set<Id> dealt_with;
  for (const SpanRow& span : changes.dropped) dealt_with.insert(span.id);
  for (const TracedSpan& span : changes.grown) {
    identities.insert(identity_of(span));
    dealt_with.insert(span.id);
  }
  std::erase_if(changes.added, [&](const TracedSpan& span) { return !identities.insert(identity_of(span)).second; });
  for (const auto& [id, other] : neighbours) {
    if (!dealt_with.contains(id) && identities.contains(identity_of(other))) changes.dropped.push_back(other);
  }
}

}  // namespace

std::optional<SpanChanges> changes_for(Database& database, const Shipment& shipment, const ShipmentIds& ids) {
  auto stored = stored_before(database, shipment, ids.origin);
  const auto neighbours = neighbours_of(database, shipment, ids);
  Rivals others(ids);
  for (const auto& [id, other] : neighbours) {
    if (other.origin_id != ids.origin) others.add(other);
  }

  SpanChanges changes;
  const auto drop = [&](Id origin_span) {
    for (const TracedSpan& piece : std::exchange(stored[origin_span], {})) changes.dropped.push_back(piece);
  };
  for (const Id id : shipment.dropped_spans) drop(id);
  for (const ShippedSpan& shipped : shipment.spans) {
    TracedSpan span = as_row(shipped, ids);
    const auto& before = stored[shipped.id];
    const Stretches kept = uncontested(span, before, others);
    if (!shipped.grown) {
      drop(shipped.id);
      for (const Interval time : kept) changes.added.push_back(piece_of(database, span, time, others));
    } else if (kept == Stretches{span.time} && before.size() == 1 && grows_into(before.front(), span)) {
      TracedSpan& grown = changes.grown.emplace_back(before.front());
      grown.time = span.time;
      grown.buckets = std::move(span.buckets);
    } else {
      return std::nullopt;
    }
  }
  cut_unwatched(neighbours, ids, changes);
  make_way(neighbours, changes);
  return changes;
}

}  // namespace gauger::ledger
