#pragma once

#include <map>

#include "model/snapshot.h"

namespace gauger::health {

// Who is on a physical device and its slices, and who has just left: a fault often ends a job before we hear of it.
class Roster {
 public:
  void update(std::span<const Device> family, const Snapshot& snapshot);

  // Those who are there now, and with `since` those of the snapshot before and those who left after that time.
  // An `instance` that is known narrows them to the holders of that slice.
  std::vector<Holder> holders(std::optional<Instant> since, std::optional<int> instance) const;

 private:
  struct Seat {
    Holder holder;
    bool scheduled = false;
    // Counts of `updates_`.
    std::uint64_t last_seen = 0;
    // The first snapshot that lacked it.
    Instant left;
    Duration left_at_uptime{};
  };

  std::uint64_t updates_ = 0;
  // By the slice's instance, which is nothing for the device itself, and then by run.
  std::map<std::optional<int>, std::map<std::string, Seat>> seats_;
};

}  // namespace gauger::health
