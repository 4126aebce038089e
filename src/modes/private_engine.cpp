#include "modes/private_engine.h"

#include "base/error.h"
#include "modes/modes.h"

namespace gauger::modes {

PrivateEngine::PrivateEngine(const settings::Settings& settings, const std::string& scenario)
    : interval_(settings.interval), engine_(settings, scenario, system_clock()) {
  const auto first = engine_.settled_snapshot();
  agent_.emplace(engine_, first, ledger_file(settings, first->simulated), interval_, system_clock(),
                 agent::Agent::Kind::kPrivate);
}

void PrivateEngine::start(const std::function<void()>& after_tick) {
  const auto tick = [this, after_tick] {
    agent_->tick();
    if (after_tick) after_tick();
  };
  ticker_.emplace(tick, interval_, system_clock());
}

}  // namespace gauger::modes
