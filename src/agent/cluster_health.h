#pragma once

#include <list>

#include "agent/agent.h"
#include "agent/health_relay.h"
#include "settings/settings.h"

namespace gauger::agent {

// Tells the cluster of failed devices, as far as the settings ask.
class ClusterHealth {
 public:
  // On `simulated` devices, only those settings count that are among `flags`. It asks the cluster nothing yet, and
  // throws if it is not known where that is. `clock` outlives it.
  ClusterHealth(const settings::Settings& settings, const settings::Flags& flags, bool simulated, const Clock& clock);

  // It outlives `agent`.
  void add_collectors_to(Agent& agent);
  // With each snapshot. It never waits for the cluster.
  void observe(const std::shared_ptr<const Snapshot>& snapshot);

 private:
  const bool simulated_;
  std::list<HealthRelay> relays_;
};

}  // namespace gauger::agent
