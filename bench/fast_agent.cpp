// The agent on a clock that endurance.py moves: the engine, the books and the routes of `gauger agent`, without its
// ticker. Settings come from the GAUGER_* variables.
// Usage: fast_agent SCENARIO EPOCH_SECONDS
// For each line "STEP COUNT" of its input it steps the clock by STEP seconds, ticks COUNT times and writes the ledger.
// Each tick prints its time, and then each device's UUID and whether its readings are fresh, stale or silent.

#include <fmt/core.h>
#include <malloc.h>

#include <csignal>
#include <iostream>

#include "agent/agent.h"
#include "base/manual_clock.h"
#include "ledger/device_store.h"
#include "ledger/history.h"
#include "modes/local_engine.h"

namespace gauger::bench {
namespace {

// So that a new agent does not take its start for a reboot.
constexpr Duration kUptime = std::chrono::days{400};

void print_tick(const Snapshot& snapshot) {
  fmt::print("{}", to_seconds(snapshot.time));
  for (const Device& device : snapshot.devices) {
    const bool is_fresh = device.sample_age == Duration::zero();
    fmt::print(" {} {}", device.info.uuid, is_fresh ? "fresh" : device.silent ? "silent" : "stale");
  }
  fmt::print("\n");
}

void recall(const std::filesystem::path& file, modes::LocalEngine& engine) {
  const std::string node = engine.peek()->node;
  ledger::Ledger books(file, ledger::Ledger::Access::kWrite);
  engine.recall(ledger::devices_last_seen(books, node), ledger::numbered_events(books, node));
}

[[noreturn]] void run(const std::string& scenario, Seconds start) {
  // As the agent does.
  std::signal(SIGPIPE, SIG_IGN);
  ::mallopt(M_ARENA_MAX, 1);
  const auto settings = settings::load({}, settings::current_environment());
  ManualClock clock(to_instant(start) - kUptime);
  clock.advance(kUptime);
  modes::LocalEngine engine(settings, scenario, clock);
  recall(settings.ledger, engine);
  agent::Agent agent(engine, engine.snapshot(), settings.ledger, settings.interval, clock);
  api::Routes routes(agent, {}, clock);
  const http::Server server({http::parse_address(settings.listen.at(0))}, {}, routes);

  for (Seconds step = 0, count = 0; std::cin >> step >> count;) {
    clock.step(std::chrono::seconds{step});
    for (; count > 0; --count) {
      clock.advance(settings.interval - clock.now().time_since_epoch() % settings.interval);
      print_tick(*agent.tick());
    }
    std::fflush(stdout);
    // The writer's own period is in real time, and opening the books hurries it.
    agent.open_books();
  }
  agent.flush();
  // A driver's call may be hanging.
  std::_Exit(0);
}

}  // namespace
}  // namespace gauger::bench

int main(int count, char** arguments) {
  try {
    if (count != 3) throw gauger::UsageError("usage: fast_agent SCENARIO EPOCH_SECONDS");
    gauger::bench::run(arguments[1], std::stoll(arguments[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
