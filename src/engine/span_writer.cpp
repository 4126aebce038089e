#include "engine/span_writer.h"

namespace gauger::engine {
namespace {

SpanKey key_of(const Stretch& stretch, Seconds started = 0) {
  return {stretch.kind, stretch.run_key, stretch.device_uuid, started};
}

}  // namespace

std::optional<Int128> energy_within(std::optional<Int128> energy, Interval time, Interval part) {
  if (!energy) return std::nullopt;
  return part_within({.energy_millijoules = *energy}, time, part).energy_millijoules;
}

void SpanWriter::OpenSpan::add(const Stretch& piece) {
  if (piece.time.from % kQuarterHour == 0) {
    amounts = {};
    use = {};
  }
  const Int128 seconds = piece.time.length();
  const DeviceTime held = piece.share * seconds;
  amounts += {.allocated = held,
              .metered = piece.energy_millijoules ? held : 0,
              .throttled = piece.throttled ? held : 0,
              .energy_millijoules = piece.energy_millijoules.value_or(0),
              .peak_memory_bytes = piece.memory_bytes};
  if (piece.use) {
    use.measured += held;
    use.busy += *piece.use * seconds;
    if (piece.without_process) use.without_process += held;
    if (piece.estimated) use.estimated += *piece.use * seconds;
  }
  amounts = with_use(amounts, use);
  time.to = piece.time.to;
}

Amounts SpanWriter::write(const Stretch& stretch, std::map<SpanKey, Span>& spans) {
  Amounts added;
  OpenSpan& open = open_[key_of(stretch)];
  for (Seconds from = stretch.time.from; from < stretch.time.to;) {
    const Seconds quarter = round_down(from, kQuarterHour);
    Stretch piece = stretch;
    piece.time = stretch.time.within({quarter, quarter + kQuarterHour});
    piece.energy_millijoules = energy_within(stretch.energy_millijoules, stretch.time, piece.time);

    const bool continues = open.time.to == from && from % kDay != 0 && open.share == stretch.share &&
                           open.granted == stretch.granted && open.source == stretch.source;
    if (!continues) open = {{from, from}, stretch.share, stretch.granted, stretch.source};
    if (from != quarter) added -= open.amounts;
    open.add(piece);
    added += open.amounts;
    from = piece.time.to;

    Span& span = spans.try_emplace(key_of(stretch, open.time.from), Span{0, open.share, open.granted, open.source})
                     .first->second;
    span.ended = open.time.to;
    if (stretch.kind != SpanKind::kDown) span.buckets[quarter] = open.amounts;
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
