#include "modes/modes.h"

#include <unistd.h>

#include "http/dcgm_address.h"
#include "modes/child.h"
#include "modes/private_engine.h"

namespace gauger::modes {
namespace {

std::unique_ptr<client::Client> named_agent(const settings::Flags& flags, const settings::Settings& settings) {
  for (const std::string other : {"embedded", "child", "simulate", "ledger"}) {
    if (flags.contains(other)) throw UsageError("--connect asks an agent and --" + other + " works alone; give one");
  }
  const std::string address = http::from_dcgm_address(flags.find("connect")->second.back());
  // A shared settings file may name a token that only root can read, and a Unix socket needs none.
  return std::make_unique<client::Client>(
      http::Peer{address, address.starts_with("unix:") ? "" : token_of(settings), settings.tls_authority_file});
}

std::unique_ptr<client::Client> local_agent(const settings::Settings& settings) {
  for (const auto& socket : settings.socket.empty() ? default_places().sockets() : std::vector{settings.socket}) {
    std::error_code out_of_reach;
    auto agent = std::make_unique<client::Client>(http::Peer{"unix:" + socket.string()});
    if (std::filesystem::is_socket(socket, out_of_reach) && agent->answers()) return agent;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<engine::Feed> open_feed(const settings::Flags& flags, const settings::Settings& settings) {
  if (auto agent = agent_to_ask(flags, settings)) return agent;
  auto engine = std::make_unique<PrivateEngine>(settings, scenario_of(flags));
  engine->start();
  return engine;
}

std::unique_ptr<client::Client> agent_to_ask(const settings::Flags& flags, const settings::Settings& settings) {
  if (flags.contains("connect")) return named_agent(flags, settings);
  const bool is_simulated = !scenario_of(flags).empty();
  if (flags.contains("child")) {
    if (flags.contains("embedded")) throw UsageError("--child starts an agent and --embedded needs none; give one");
    return start_child(flags);
  }
  return flags.contains("embedded") || is_simulated || settings.ledger_is_chosen ? nullptr : local_agent(settings);
}

settings::Places default_places() { return {settings::current_environment(), ::geteuid() == 0}; }

std::filesystem::path ledger_file(const settings::Settings& settings, bool simulated) {
  return settings.ledger.empty() ? default_places().ledger(simulated) : settings.ledger;
}

std::string token_of(const settings::Settings& settings) {
  return settings.token_file.empty() ? "" : settings::read_token(settings.token_file);
}

std::string scenario_of(const settings::Flags& flags) {
  const auto given = flags.find("simulate");
  if (given == flags.end()) return "";
  if (given->second.back().empty()) throw UsageError("--simulate needs a scenario: a file, or `demo`");
  return given->second.back();
}

}  // namespace gauger::modes
