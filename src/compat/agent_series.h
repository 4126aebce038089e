#pragma once

#include <memory>

#include "model/snapshot.h"
#include "settings/settings.h"

namespace gauger::compat {

// dcgm-exporter's series, for an agent to serve beside its own.
class AgentSeries {
 public:
  // Reads `settings.dcgm_counters`, and throws an Error that names the cause if it cannot.
  explicit AgentSeries(const settings::Settings& settings);
  ~AgentSeries();

  // With each snapshot, on the tick's thread.
  void observe(const Snapshot& snapshot);
  // From any thread.
  std::string page(const Snapshot& snapshot);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::compat
