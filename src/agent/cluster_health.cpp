#include "agent/cluster_health.h"

#include "agent/health_outlets.h"
#include "base/log.h"
#include "kube/api.h"

namespace gauger::agent {

ClusterHealth::ClusterHealth(const settings::Settings& settings, const settings::Flags& flags, bool simulated,
                             const Clock& clock)
    : simulated_(simulated || flags.contains("simulate")) {
  const auto counts = [&](bool is_on, const std::string& flag) {
    if (!is_on || !simulated_ || flags.contains(flag)) return is_on;
    log_line("made-up devices do not reach the cluster by a setting; to rehearse, give the flag --" + flag);
    return false;
  };
  const bool sets_condition = counts(settings.node_condition, "node-condition");
  const bool taints = counts(settings.node_taint, "node-taint");
  if (sets_condition || taints) {
    const auto api = kube::connect(settings.kubeconfig, settings::current_environment());
    if (sets_condition) relays_.emplace_back("node_condition", node_condition(api, clock));
    if (taints) relays_.emplace_back("node_taint", node_taint(api));
  }
  if (counts(settings.slurm_drain, "slurm-drain")) relays_.emplace_back("slurm_drain", slurm_drain());
}

void ClusterHealth::add_collectors_to(Agent& agent) {
  for (const HealthRelay& relay : relays_) agent.add_collector([&relay] { return relay.status(); });
}

void ClusterHealth::observe(const std::shared_ptr<const Snapshot>& snapshot) {
  // A stand-in driver may be slow to load, and the snapshots until then pass for real.
  if (snapshot->simulated != simulated_) return;
  for (HealthRelay& relay : relays_) relay.observe(snapshot);
}

}  // namespace gauger::agent
