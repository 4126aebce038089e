#pragma once

#include "agent/health_relay.h"

namespace gauger::kube {
class Api;
}

// docs/cluster-health.md gives their rules. Simulated devices leave marks of their own.
namespace gauger::agent {

// With the Events. `clock` outlives it.
std::unique_ptr<HealthOutlet> node_condition(std::shared_ptr<kube::Api> api, const Clock& clock);
std::unique_ptr<HealthOutlet> node_taint(std::shared_ptr<kube::Api> api);
std::unique_ptr<HealthOutlet> slurm_drain();

}  // namespace gauger::agent
