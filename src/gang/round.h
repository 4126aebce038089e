#pragma once

#include <list>

#include "gang/dispatcher.h"
#include "gang/unit.h"

namespace gauger::gang {

// When each NonStrict unit first held room, by its id.
using HoldTimes = std::map<std::string, Instant>;

struct Outcome {
  std::vector<Release> releases;
  std::vector<Verdict> verdicts;
  // The nodes on which room was kept, by the pods' UIDs.
  std::map<std::string, std::string> held;
  HoldTimes hold_times;
  // When another round would go otherwise, though nothing changed.
  std::optional<Instant> deadline;
};

// Goes through the units once, in order. Room is held only against later units of the same round, so no hold can leak,
// and NonStrict gangs cannot block one another for good.
class Round {
 public:
  Round(Cluster& cluster, const DispatchOptions& options, const HoldTimes& hold_times, Instant now, bool explains)
      : cluster_(cluster),
        fleet_(cluster.fleet()),
        options_(options),
        earlier_(hold_times),
        now_(now),
        explains_(explains) {}

  void consider(const Unit& unit);
  Outcome finish();

 private:
  bool release(const Unit& unit);
  bool backfill(const Unit& unit);
  // These two return whether they did.
  bool reserve(const Unit& unit);
  bool hold(const Unit& unit);
  void note_held(const Unit& unit, const Trial& trial);
  bool could_ever_fit(const Unit& unit);
  void with_own_pods_on_bare(const Unit& unit, const auto& action);
  void leave_room_for_nominees(std::int64_t priority);
  void watch(const Unit& unit);
  void tell(const Unit& unit, const std::string& reason, bool lacks_room);
  void wake_at(Instant time) { outcome_.deadline = std::min(outcome_.deadline.value_or(time), time); }

  Cluster& cluster_;
  Fleet& fleet_;
  const DispatchOptions& options_;
  const HoldTimes& earlier_;
  const Instant now_;
  const bool explains_;

  Outcome outcome_;
  std::list<Trial> holds_;
  std::optional<Trial> reservation_;
  // By when the reserved room will surely be free, if that is known.
  std::optional<Seconds> reserved_until_;
  // The first unit for which room is kept.
  std::string keeper_;
  std::set<const Pod*> nominees_seated_;
};

}  // namespace gauger::gang
