#pragma once

#include "engine/engine.h"
#include "health/examiner.h"
#include "settings/settings.h"
#include "sim/host/simulation.h"

namespace gauger::modes {

// The engine in this process, on this machine's drivers or on a scenario.
class LocalEngine final : public engine::Source {
 public:
  // `scenario` is empty for the real devices.
  LocalEngine(const settings::Settings& settings, const std::string& scenario, const Clock& clock);

  std::shared_ptr<const Snapshot> snapshot() override { return engine_->snapshot(); }
  // A first look, to learn which node this is and so which ledger to recall from. Its health is not judged.
  std::shared_ptr<const Snapshot> peek();
  // What an agent before this one knew: where its devices were, and its events.
  void recall(std::vector<DeviceInfo> last_seen, std::vector<Event> events);
  // Looks until the slow readings and the rates have come, for two seconds at most. It has the events of every look.
  std::shared_ptr<const Snapshot> settled_snapshot();

 private:
  void examine(Snapshot& snapshot);

  const Clock& clock_;
  health::Examiner examiner_;
  bool is_peeking_ = false;
  std::vector<XidReport> unexamined_;
  std::optional<sim::Simulation> simulation_;
  std::optional<engine::Engine> engine_;
};

}  // namespace gauger::modes
