#pragma once

#include <functional>

#include "devices/monitor.h"
#include "engine/own_cost.h"
#include "engine/source.h"
#include "model/allocation.h"
#include "model/process.h"

namespace gauger::engine {

struct Options {
  // If empty, the scheduler's names; for the node, failing that, the host's.
  std::string cluster;
  std::string node;
  Duration interval = std::chrono::seconds{1};
  // Judges each snapshot's health before anybody else sees it.
  std::function<void(Snapshot&)> examine;
};

// Each call of `snapshot` is one tick: it reads the drivers, the processes and the scheduler, and joins them.
// It is called from one thread at a time, and waits only a part of the interval for any of them.
class Engine final : public Source {
 public:
  // `scheduler` may be null.
  Engine(Options options, const Clock& clock, const devices::Libraries& libraries,
         std::unique_ptr<ProcessTable> processes, std::unique_ptr<Scheduler> scheduler);

  std::shared_ptr<const Snapshot> snapshot() override;

  // A device that is lost or hung before it says who it is will be taken for the one of these that had its index,
  // so that its job goes on holding it.
  void remember(std::vector<DeviceInfo> last_seen) { last_seen_ = std::move(last_seen); }

 private:
  Options options_;
  const Clock& clock_;
  Instant started_;
  OwnCost own_cost_;
  devices::Monitor monitor_;
  std::unique_ptr<ProcessTable> processes_;
  std::unique_ptr<Scheduler> scheduler_;
  std::shared_ptr<const Snapshot> previous_;
  std::vector<DeviceInfo> last_seen_;
};

}  // namespace gauger::engine
