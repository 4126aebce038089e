#include "capi/open_feed.h"

#include <atomic>

#include "base/error.h"
#include "modes/modes.h"

namespace gauger::capi {
namespace {

// A process has one copy of the stand-in drivers. They play one scenario, and stay loaded under the real ones' names.
std::atomic<bool> is_simulating{false};
std::atomic<bool> has_simulated{false};

class SimulatedFeed final : public engine::Feed {
 public:
  SimulatedFeed(const settings::Flags& flags, const settings::Settings& settings)
      : feed_(modes::open_feed(flags, settings)) {
    has_simulated = true;
  }

  std::shared_ptr<const Snapshot> snapshot() override { return feed_->snapshot(); }
  std::vector<ProcessSummary> process(int pid) override { return feed_->process(pid); }
  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    feed_->listen(after, hear, stop);
  }

 private:
  struct Turn {
    Turn() {
      if (is_simulating.exchange(true))
        throw Error("this process is playing a scenario; use the child mode for another");
    }
    ~Turn() { is_simulating = false; }
  };

  Turn turn_;
  std::unique_ptr<engine::Feed> feed_;
};

}  // namespace

std::unique_ptr<engine::Feed> open_feed(const Opening& opening) {
  settings::Flags flags;
  if (opening.mode == Mode::kEmbedded) flags["embedded"] = {};
  if (opening.mode == Mode::kChild) flags["child"] = {};
  if (opening.interval) flags["interval"] = {std::to_string(opening.interval->count()) + "ms"};
  for (const auto& [name, value] : {std::pair{"connect", opening.address},
                                    {"token-file", opening.token_file},
                                    {"tls-authority-file", opening.authority_file},
                                    {"config", opening.settings_file},
                                    {"simulate", opening.scenario}}) {
    if (!value.empty()) flags[name] = {value};
  }
  auto settings = settings::load(flags, settings::current_environment());
  if (opening.mode == Mode::kStandalone) settings.ledger_is_chosen = false;
  if (auto agent = modes::agent_to_ask(flags, settings)) return agent;
  if (opening.mode == Mode::kStandalone)
    throw Error("no local agent answers; start `gauger agent`, or give an address");

  flags["embedded"] = {};
  if (!opening.scenario.empty()) return std::make_unique<SimulatedFeed>(flags, settings);
  if (has_simulated) throw Error("the stand-in drivers in this process would hide the real ones; use the child mode");
  return modes::open_feed(flags, settings);
}

}  // namespace gauger::capi
