#pragma once

#include "agent/agent.h"
#include "engine/ticker.h"
#include "modes/local_engine.h"

namespace gauger::modes {

// An engine that ticks in this process and keeps no books: the embedded mode, and the inside of a child.
class PrivateEngine final : public engine::Feed {
 public:
  // Returns with the first full readings taken.
  PrivateEngine(const settings::Settings& settings, const std::string& scenario);

  // `after_tick` is called on the ticks' thread.
  void start(const std::function<void()>& after_tick = {});
  agent::Agent& agent() { return *agent_; }

  std::shared_ptr<const Snapshot> snapshot() override { return agent_->snapshot(); }
  std::vector<ProcessSummary> process(int pid) override { return agent_->process(pid); }
  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    agent_->listen(after, hear, stop);
  }

 private:
  Duration interval_;
  LocalEngine engine_;
  std::optional<agent::Agent> agent_;
  std::optional<engine::Ticker> ticker_;
};

}  // namespace gauger::modes
