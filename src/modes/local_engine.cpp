#include "modes/local_engine.h"

#include <utility>

#include "base/host_name.h"
#include "base/text.h"
#include "engine/settling.h"
#include "host/processes.h"
#include "kube/api.h"
#include "owners/kubernetes.h"
#include "owners/slurm.h"

namespace gauger::modes {
namespace {

owners::KubernetesOptions kubernetes_options(const settings::Settings& settings, const std::string& node,
                                             const settings::Environment& environment) {
  // It moves the device plugin's folders.
  const auto hook_path = environment.find("HOOK_PATH");
  return {.node = node,
          .cluster = settings.cluster,
          .labels = {settings.user_label, settings.account_label, settings.trusts_pod_labels},
          .kubelet_root = settings.kubelet_root,
          .hami_root = hook_path != environment.end() ? std::filesystem::path(hook_path->second) : settings.hami_root};
}

}  // namespace

LocalEngine::LocalEngine(const settings::Settings& settings, const std::string& scenario, const Clock& clock)
    : clock_(clock), examiner_(settings.health, settings.limits) {
  engine::Options options{settings.cluster, settings.node_name, settings.interval};
  options.examine = [this](Snapshot& snapshot) { examine(snapshot); };
  devices::Libraries libraries{
      .sys_root = settings.sys_root, .proc_root = settings.proc_root, .kernel_log = "/dev/kmsg"};
  auto processes = host::open_processes(settings.proc_root);
  std::unique_ptr<Scheduler> scheduler;
  if (!scenario.empty()) {
    simulation_.emplace(scenario, clock);
    libraries = simulation_->libraries();
    processes = simulation_->processes(std::move(processes));
    scheduler = simulation_->scheduler();
    if (options.node.empty()) options.node = simulation_->node();
  }
  if (settings.kernel_log) libraries.kernel_log = *settings.kernel_log;
  if (settings.kubernetes) {
    if (options.node.empty()) options.node = to_lower(short_host_name());
    const auto environment = settings::current_environment();
    scheduler = owners::watch_kubernetes(kube::connect(settings.kubeconfig, environment),
                                         kubernetes_options(settings, options.node, environment), clock);
  } else if (!scheduler && settings.slurm) {
    scheduler = owners::watch_slurm({.node = options.node,
                                     .poll_interval = settings.slurm_poll_interval,
                                     .proc_root = settings.proc_root,
                                     .sys_root = settings.sys_root});
  }
  engine_.emplace(std::move(options), clock, libraries, std::move(processes), std::move(scheduler));
}

std::shared_ptr<const Snapshot> LocalEngine::peek() {
  is_peeking_ = true;
  auto first = snapshot();
  is_peeking_ = false;
  return first;
}

void LocalEngine::recall(std::vector<DeviceInfo> last_seen, std::vector<Event> events) {
  engine_->remember(std::move(last_seen));
  // A reboot resets every device.
  const Instant boot = clock_.now() - clock_.uptime();
  std::erase_if(events, [&](const Event& event) { return event.time < boot; });
  examiner_.recall(events);
}

std::shared_ptr<const Snapshot> LocalEngine::settled_snapshot() { return engine::settled_snapshot(*this); }

void LocalEngine::examine(Snapshot& snapshot) {
  const auto earlier = std::exchange(unexamined_, {});
  snapshot.xids.insert(snapshot.xids.begin(), earlier.begin(), earlier.end());
  if (is_peeking_) {
    unexamined_ = snapshot.xids;
  } else {
    examiner_.examine(snapshot);
  }
}

}  // namespace gauger::modes
