#include "capi/open_feed.h"

#include "base/error.h"
#include "engine/engine.h"
#include "engine/settling.h"
#include "engine/ticker.h"
#include "engine/watch.h"
#include "health/examiner.h"
#include "host/processes.h"

namespace gauger::capi {
namespace {

// What the core can do alone: the default rules, and owners from /proc but not from a scheduler.
class CoreFeed final : public engine::Feed {
 public:
  explicit CoreFeed(Duration interval)
      : engine_({.interval = interval, .examine = [this](Snapshot& snapshot) { examiner_.examine(snapshot); }},
                system_clock(), {.sys_root = "/sys", .proc_root = "/proc", .kernel_log = "/dev/kmsg"},
                host::open_processes("/proc"), nullptr),
        watch_(interval, system_clock(), {}) {
    watch_.record(settled_snapshot(engine_));
    ticker_.emplace([this] { watch_.record(engine_.snapshot()); }, interval, system_clock());
  }

  std::shared_ptr<const Snapshot> snapshot() override { return watch_.snapshot(); }
  std::vector<ProcessSummary> process(int pid) override { return watch_.process(pid); }
  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    watch_.listen(after, hear, stop);
  }

 private:
  health::Examiner examiner_{{}, {}};
  engine::Engine engine_;
  engine::Watch watch_;
  std::optional<engine::Ticker> ticker_;
};

}  // namespace

std::unique_ptr<engine::Feed> open_feed(const Opening& opening) {
  const auto refuse = [](bool is_asked_for, const std::string& what) {
    if (!is_asked_for) return;
    throw Error(what + " needs the libgauger.so.1 of a full gauger; the Python package has only an embedded engine");
  };
  refuse(opening.mode == Mode::kStandalone || !opening.token_file.empty() || !opening.authority_file.empty(),
         "asking an agent");
  refuse(opening.mode == Mode::kChild, "the child mode");
  refuse(!opening.scenario.empty(), "playing a scenario");
  refuse(!opening.settings_file.empty(), "reading the engine's settings");
  return std::make_unique<CoreFeed>(opening.interval.value_or(engine::Options{}.interval));
}

}  // namespace gauger::capi
