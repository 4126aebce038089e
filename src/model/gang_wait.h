#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/amounts.h"

// What a hub has seen of gangs, and the rule that makes `gang_wait` of it.
namespace gauger {

// When a pod had its node while its gang was short of its minimum.
struct Shortfalls {
  // `NAMESPACE/NAME`, or `NAMESPACE/KIND/NAME` for a controller's pods.
  std::string gang;
  std::vector<Interval> times;
};

// It only ever adds to a ledger, so storing it twice, or from two hubs, changes nothing.
struct GangHistory {
  // When gangs were tracked at all.
  std::vector<Interval> tracked;
  // Both are by the run's key.
  std::map<std::string, Shortfalls> shortfalls;
  std::map<std::string, std::string> gang_names;
};

struct BucketPiece {
  Interval time;
  // Only `allocated` and the columns of use.
  Amounts amounts;
  bool is_short = false;
};

// Cuts a bucket that was held at `share` over `time` at the edges of `shortfalls`, which are `joined`. Its sums do not
// tell when it was idle. A gang that is short can seldom work, so those pieces get the idle time first, and of that
// the time without a process first.
std::vector<BucketPiece> cut_at_shortfalls(const Amounts& bucket, Interval time, Share share,
                                           std::span<const Interval> shortfalls);

// Those of `times`, which are `joined`, that `time` has a part in.
std::span<const Interval> overlapping(std::span<const Interval> times, Interval time);

}  // namespace gauger
