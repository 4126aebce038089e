#pragma once

#include <map>

#include "engine/bookkeeper.h"
#include "views/metrics.h"

namespace gauger::agent {

// The counters of /metrics. An owner that has left stays until a scrape has surely seen its last value.
class OwnerTotals {
 public:
  static constexpr Duration kKeptFor = std::chrono::minutes{15};
  // Of those that have left. Past it, the one that left first goes.
  static constexpr std::size_t kMostDeparted = 1000;

  void add(const std::vector<engine::Booking>& bookings, Duration uptime);
  std::vector<views::OwnerTotal> list() const;

 private:
  struct Entry {
    views::OwnerTotal total;
    Duration last_booked{};
  };

  void forget_departed(Duration uptime);

  std::map<std::string, Entry> entries_;
};

}  // namespace gauger::agent
