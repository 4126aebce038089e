#include "model/gang_wait.h"

namespace gauger {
namespace {

// What `whole` had in the `held` of it that was short.
Amounts part_while_short(const Amounts& whole, DeviceTime held) {
  Amounts part{.allocated = held, .no_process = std::min(whole.no_process, held)};
  part.underused = std::min(whole.underused, held - part.no_process);
  part.used = prorate(whole.used, held - part.idle(), whole.allocated - whole.idle());
  part.estimated = prorate(whole.estimated, part.used, whole.used);
  part.burst = prorate(whole.burst, held, whole.allocated);
  return part;
}

// Hands out amounts over pieces that together last `length`.
struct Portioning {
  Amounts amounts;
  Seconds length = 0;
  Seconds elapsed = 0;

  Amounts next(Interval piece) {
    elapsed += piece.length();
    return part_within(amounts, {0, length}, {elapsed - piece.length(), elapsed});
  }
};

}  // namespace

std::vector<BucketPiece> cut_at_shortfalls(const Amounts& bucket, Interval time, Share share,
                                           std::span<const Interval> shortfalls) {
  shortfalls = overlapping(shortfalls, time);
  Portioning waiting;
  for (const Interval shortfall : shortfalls) waiting.length += shortfall.within(time).length();
  Portioning rest{
      {Int128{share} * time.length(), bucket.used, bucket.no_process, bucket.underused, bucket.burst, bucket.estimated},
      time.length() - waiting.length};
  waiting.amounts = part_while_short(rest.amounts, Int128{share} * waiting.length);
  rest.amounts -= waiting.amounts;

  std::vector<BucketPiece> pieces;
  for (const Interval shortfall : shortfalls) {
    const Interval before{time.from, shortfall.from};
    const Interval during = shortfall.within(time);
    if (!before.empty()) pieces.push_back({before, rest.next(before)});
    pieces.push_back({during, waiting.next(during), true});
    time.from = during.to;
  }
  if (!time.empty()) pieces.push_back({time, rest.next(time)});
  return pieces;
}

std::span<const Interval> overlapping(std::span<const Interval> times, Interval time) {
  if (time.empty()) return {};
  return {std::ranges::upper_bound(times, time.from, {}, &Interval::to),
          std::ranges::lower_bound(times, time.to, {}, &Interval::from)};
}

}  // namespace gauger
