#include "cli/modes.h"

#include <unistd.h>

#include "base/log.h"
#include "report/answer.h"

namespace gauger::cli {
namespace {

// An agent can use our zone unless it has no name, as when TZ holds the rules themselves.
bool can_be_named(const settings::Zone& zone) {
  try {
    return !settings::Zone(zone.name()).name().empty();
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

settings::Places default_places() { return {settings::current_environment(), ::geteuid() == 0}; }

std::filesystem::path ledger_file(const settings::Settings& settings, bool simulated) {
  return settings.ledger.empty() ? default_places().ledger(simulated) : settings.ledger;
}

std::string token_of(const settings::Settings& settings) {
  return settings.token_file.empty() ? "" : settings::read_token(settings.token_file);
}

std::string scenario_of(const Arguments& arguments) {
  std::string scenario = arguments.value("simulate");
  if (arguments.has("simulate") && scenario.empty()) throw UsageError("--simulate needs a scenario: a file, or `demo`");
  return scenario;
}

std::optional<client::Client> agent_to_ask(const Arguments& arguments, const settings::Settings& settings) {
  if (arguments.has("connect")) {
    for (const std::string other : {"embedded", "simulate", "ledger"}) {
      if (arguments.has(other)) throw UsageError("--connect asks an agent and --" + other + " works alone; give one");
    }
    const std::string address = arguments.value("connect");
    // A shared settings file may name a token that only root can read, and a Unix socket needs none.
    return client::Client(
        {address, address.starts_with("unix:") ? "" : token_of(settings), settings.tls_authority_file});
  }
  if (arguments.has("embedded") || arguments.has("simulate") || settings.ledger_is_chosen) return std::nullopt;
  for (const auto& socket : settings.socket.empty() ? default_places().sockets() : std::vector{settings.socket}) {
    std::error_code out_of_reach;
    client::Client agent({"unix:" + socket.string()});
    if (std::filesystem::is_socket(socket, out_of_reach) && agent.answers()) return agent;
  }
  return std::nullopt;
}

void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  auto request = report::read_request(subject, parameters, settings.timezone, to_seconds(system_clock().now()));
  if (const auto agent = agent_to_ask(arguments, settings)) {
    if (arguments.has("config") && !settings.prices.prices.empty()) {
      log_line("the agent at " + agent->address() + " answers, with its own prices; --embedded would use yours");
    }
    if (can_be_named(settings.timezone)) parameters.emplace_back("timezone", settings.timezone.name());
    print(agent->read_books(subject == report::Subject::kJob ? "/api/v1/job" : "/api/v1/report", parameters));
    return;
  }
  request.query.prices = settings.prices;
  ledger::Ledger books(ledger_file(settings), ledger::Ledger::Access::kRead);
  print(report::answer(books, request));
}

}  // namespace gauger::cli
