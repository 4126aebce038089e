#include "cli/local_engine.h"

#include <thread>

#include "host/processes.h"
#include "owners/slurm.h"

namespace gauger::cli {
namespace {

// NVML wants the two samples of a MIG slice more than 100 ms apart.
constexpr Duration kBetweenLooks{150};

}  // namespace

LocalEngine::LocalEngine(const settings::Settings& settings, const std::string& scenario, const Clock& clock) {
  engine::Options options{settings.cluster, settings.node_name, settings.interval};
  devices::Libraries libraries;
  auto processes = host::open_processes(settings.proc_root);
  std::unique_ptr<Scheduler> scheduler;
  if (!scenario.empty()) {
    simulation_.emplace(scenario, clock);
    libraries = simulation_->libraries();
    processes = simulation_->processes(std::move(processes));
    scheduler = simulation_->scheduler();
    if (options.node.empty()) options.node = simulation_->node();
  }
  if (!scheduler && settings.slurm) {
    scheduler = owners::watch_slurm({.node = options.node,
                                     .poll_interval = settings.slurm_poll_interval,
                                     .proc_root = settings.proc_root,
                                     .sys_root = settings.sys_root});
  }
  engine_.emplace(std::move(options), clock, libraries, std::move(processes), std::move(scheduler));
}

std::shared_ptr<const Snapshot> LocalEngine::settled_snapshot() {
  auto first = snapshot();
  const auto lacks_use = [](const Device& device) {
    return device.info.is_slice() && !device.readings.utilization_ratio;
  };
  if (std::ranges::none_of(first->devices, lacks_use)) return first;
  std::this_thread::sleep_for(kBetweenLooks);
  return snapshot();
}

}  // namespace gauger::cli
