#pragma once

#include "engine/engine.h"
#include "settings/settings.h"
#include "sim/host/simulation.h"

namespace gauger::cli {

// The engine in this process, on this machine's drivers or on a scenario.
class LocalEngine final : public engine::Source {
 public:
  // `scenario` is empty for the real devices.
  LocalEngine(const settings::Settings& settings, const std::string& scenario, const Clock& clock);

  std::shared_ptr<const Snapshot> snapshot() override { return engine_->snapshot(); }
  void remember(std::vector<DeviceInfo> last_seen) { engine_->remember(std::move(last_seen)); }
  // For a command that looks once: it takes a second look where a reading is the difference of two.
  std::shared_ptr<const Snapshot> settled_snapshot();

 private:
  std::optional<sim::Simulation> simulation_;
  std::optional<engine::Engine> engine_;
};

}  // namespace gauger::cli
