#include "engine/span_writer.h"

namespace gauger::engine {
namespace {

SpanKey key_of(const Stretch& stretch, Seconds started = 0) {
  return {stretch.kind, stretch.run_key, stretch.device_uuid, started};
}

Amounts raw_amounts(const Stretch& stretch) {
  const Int128 seconds = stretch.time.length();
  Amounts raw{.allocated = stretch.share * seconds, .peak_memory_bytes = stretch.memory_bytes};
  if (stretch.use) {
    raw.used = *stretch.use * seconds;
    raw.underused = raw.allocated;
    if (stretch.estimated) raw.estimated = raw.used;
    if (stretch.without_process) raw.no_process = raw.allocated;
  }
  if (stretch.energy_millijoules) {
    raw.metered = raw.allocated;
    raw.energy_millijoules = *stretch.energy_millijoules;
  }
  if (stretch.throttled) raw.throttled = raw.allocated;
  return raw;
}

// Use counts up to the time that was held and measured; the rest is burst.
Amounts capped(const Amounts& raw) {
  const DeviceTime measured = raw.underused;
  Amounts bucket = raw;
  bucket.used = std::min(raw.used, measured);
  bucket.burst = raw.used - bucket.used;
  bucket.estimated = prorate(raw.estimated, bucket.used, raw.used);
  bucket.no_process = std::min(raw.no_process, measured - bucket.used);
  bucket.underused = measured - bucket.used - bucket.no_process;
  return bucket;
}

}  // namespace

Amounts SpanWriter::write(const Stretch& stretch, std::map<SpanKey, Span>& spans) {
  Amounts added;
  OpenSpan& open = open_[key_of(stretch)];
  for (Seconds from = stretch.time.from; from < stretch.time.to;) {
    const Seconds quarter = round_down(from, kQuarterHour);
    Stretch piece = stretch;
    piece.time = stretch.time.within({quarter, quarter + kQuarterHour});
    if (stretch.energy_millijoules) {
      const Amounts energy{.energy_millijoules = *stretch.energy_millijoules};
      piece.energy_millijoules = part_within(energy, stretch.time, piece.time).energy_millijoules;
    }

    const bool continues = open.time.to == from && from % kDay != 0 && open.share == stretch.share &&
                           open.granted == stretch.granted && open.source == stretch.source;
    if (!continues) open = {{from, from}, stretch.share, stretch.granted, stretch.source};
    if (from == quarter) open.raw = {};
    added -= capped(open.raw);
    open.raw += raw_amounts(piece);
    open.time.to = from = piece.time.to;
    const Amounts bucket = capped(open.raw);
    added += bucket;

    Span& span = spans.try_emplace(key_of(stretch, open.time.from), Span{0, open.share, open.granted, open.source})
                     .first->second;
    span.ended = open.time.to;
    if (stretch.kind != SpanKind::kDown) span.buckets[quarter] = bucket;
  }
  return added;
}

bool SpanWriter::follows_on(const Stretch& stretch) const {
  const auto open = open_.find(key_of(stretch));
  return open != open_.end() && open->second.time.to == stretch.time.from && open->second.share > 0 &&
         open->second.source == stretch.source;
}

void SpanWriter::close_before(Seconds time) {
  std::erase_if(open_, [&](const auto& open) { return open.second.time.to < time; });
}

}  // namespace gauger::engine
