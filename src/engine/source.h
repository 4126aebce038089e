#pragma once

#include <memory>

#include "model/snapshot.h"

namespace gauger::engine {

// Where Snapshots come from: an engine in this process, or an agent.
class Source {
 public:
  virtual ~Source() = default;
  virtual std::shared_ptr<const Snapshot> snapshot() = 0;
};

// A reading older than this is not used, and a longer time between two ticks is a gap in the books.
inline Duration tolerance_for(Duration interval) { return std::max(3 * interval, Duration{1000}); }

}  // namespace gauger::engine
