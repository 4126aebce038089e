#pragma once

#include <array>
#include <deque>
#include <map>
#include <tuple>

#include "devices/driver.h"

namespace gauger::devices {

// Makes one report of each XID, however many sources tell of it. Two from one source are always two.
class XidMerger {
 public:
  // Reports of one code on one GPU from different sources are one XID if they are this close.
  static constexpr Duration kEchoWindow = std::chrono::seconds{5};

  // `heard` is all that came since the last call, each source's in order. The result is in order of time.
  std::vector<XidReport> merge(std::vector<HeardXid> heard, const Moment& now);

 private:
  // For each source, the uptimes of reported XIDs that it has not told of yet.
  using Echoes = std::array<std::deque<Duration>, HeardXid::kSourceCount>;

  bool is_echo(const HeardXid& xid, Duration at);

  // By UUID, code and `earlier`.
  std::map<std::tuple<std::string, int, bool>, Echoes> awaited_;
};

}  // namespace gauger::devices
