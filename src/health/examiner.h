#pragma once

#include <memory>

#include "model/snapshot.h"

namespace gauger::health {

// Judges a series of snapshots by the health rules and the policies. It reads no clock, file or driver.
class Examiner {
 public:
  Examiner(HealthRules rules, PolicyLimits limits);
  ~Examiner();

  // Gives each device its health, incidents, breaches and XID tallies, and the snapshot its events.
  void examine(Snapshot& snapshot);

  // Takes up the incidents that an earlier engine left open, before the first `examine`. `events` are oldest first,
  // and of this boot.
  void recall(std::span<const Event> events);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::health
