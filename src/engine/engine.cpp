#include "engine/engine.h"

#include <unistd.h>

#include "base/host_name.h"
#include "base/version.h"
#include "engine/attribution.h"

namespace gauger::engine {
namespace {

// Loading a driver takes a while, and the first tick has nothing older to show.
constexpr Duration kFirstPatience{3000};
constexpr Duration kMostPatience{1000};

void name_the_unidentified(std::vector<DeviceSample>& devices, const std::vector<DeviceInfo>& last_seen) {
  for (DeviceSample& device : devices) {
    for (const DeviceInfo& known : last_seen) {
      if (device.info.is_identified() || known.vendor != device.info.vendor || known.index != device.info.index)
        continue;
      if (std::ranges::none_of(devices, [&](const DeviceSample& other) { return other.info.uuid == known.uuid; })) {
        device.info = known;
      }
    }
  }
}

void identify_processes(Observation& seen, const Snapshot* previous, ProcessTable& table) {
  const auto identify = [&](int pid) {
    if (seen.identities.contains(pid)) return;
    if (auto identity = table.identify(pid)) seen.identities.emplace(pid, *std::move(identity));
  };
  for (const DeviceSample& device : seen.sample.devices) {
    if (!device.processes) continue;
    for (const ProcessReading& process : *device.processes) identify(process.pid);
  }
  if (previous != nullptr) {
    for (const Device& device : previous->devices) {
      for (const Process& process : device.processes) identify(process.pid);
    }
  }
  table.end_tick();
}

}  // namespace

Engine::Engine(Options options, const Clock& clock, const devices::Libraries& libraries,
               std::unique_ptr<ProcessTable> processes, std::unique_ptr<Scheduler> scheduler)
    : options_(std::move(options)),
      clock_(clock),
      started_(clock.now()),
      monitor_(libraries, clock),
      processes_(std::move(processes)),
      scheduler_(std::move(scheduler)) {}

std::shared_ptr<const Snapshot> Engine::snapshot() {
  const Duration patience = previous_ ? std::min(options_.interval / 3, kMostPatience) : kFirstPatience;
  Observation seen{.time = clock_.now(), .uptime = clock_.uptime(), .tolerance = tolerance_for(options_.interval)};
  seen.sample = monitor_.sample(patience);
  name_the_unidentified(seen.sample.devices, last_seen_);
  if (scheduler_) {
    std::vector<DeviceInfo> devices(seen.sample.devices.size());
    std::ranges::transform(seen.sample.devices, devices.begin(), &DeviceSample::info);
    scheduler_->observe(seen.sample);
    seen.schedule = scheduler_->schedule(devices, patience);
  }

  // The node is named once, as the books know it by that name.
  if (options_.node.empty()) options_.node = seen.schedule.node.empty() ? short_host_name() : seen.schedule.node;
  seen.node = options_.node;
  seen.cluster = options_.cluster.empty() ? seen.schedule.cluster : options_.cluster;
  identify_processes(seen, previous_.get(), *processes_);

  auto snapshot = std::make_shared<Snapshot>(attribute(seen, previous_.get()));
  snapshot->blindness = processes_->blindness();
  snapshot->engine = {std::string(version()), ::getpid(), started_, options_.interval};
  own_cost_.measure(snapshot->engine);
  if (options_.examine) options_.examine(*snapshot);
  previous_ = std::move(snapshot);
  return previous_;
}

}  // namespace gauger::engine
