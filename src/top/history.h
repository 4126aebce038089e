#pragma once

#include <array>
#include <deque>
#include <map>

#include "model/snapshot.h"

namespace gauger::top {

enum class Measure { kUse, kMemory, kPower, kHeat };
inline constexpr std::array kMeasures{Measure::kUse, Measure::kMemory, Measure::kPower, Measure::kHeat};

// Use and memory are ratios; the others are watts and degrees.
Figure figure_of(const Device& device, Measure measure);

// One figure for each step of time, the newest last.
using Trace = std::deque<Figure>;

struct Idleness {
  Duration length{};
  // It was idle when we first could tell, so it may have been for longer.
  bool at_least = false;
};

// The newest snapshot, and what those before it have shown.
class History {
 public:
  static constexpr std::size_t kLongestTrace = 512;

  // `interval` is how often snapshots are asked for.
  History(std::shared_ptr<const Snapshot> first, Duration interval);

  // False if it is the one that we have.
  bool record(std::shared_ptr<const Snapshot> snapshot);

  const Snapshot& now() const { return *now_; }
  // The time between two figures of a trace.
  Duration step() const { return std::max(interval_, now_->engine.interval); }
  // These two take parts of `now()`.
  const Trace& trace(const Device& device, Measure measure) const;
  std::optional<Idleness> idleness(const Device& device, const Tenant& tenant) const;

 private:
  // Of a holder whose use is known.
  struct Spell {
    std::optional<Instant> idle_since;
    bool at_least = true;
  };

  void extend_traces(std::size_t steps, bool is_gap);
  void follow_holders();

  std::shared_ptr<const Snapshot> now_;
  Duration interval_;
  std::map<std::string, std::array<Trace, kMeasures.size()>> traces_;
  // By device and run.
  std::map<std::pair<std::string, std::string>, Spell> spells_;
};

}  // namespace gauger::top
