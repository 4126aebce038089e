#include "agent/agent.h"

#include <malloc.h>

#include <csignal>

#include "agent/ticker.h"
#include "base/log.h"
#include "cli/local_engine.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "ledger/device_store.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kDefaultAddress = "127.0.0.1:9455";
constexpr Duration kLastTickPatience = std::chrono::seconds{3};

std::vector<http::Address> addresses_of(const settings::Settings& settings) {
  std::vector<http::Address> addresses;
  const auto add = [&](const http::Address& address) {
    if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
  };
  for (const std::string& address : settings.listen) add(http::parse_address(address));
  if (settings.listen.empty()) add(http::parse_address(kDefaultAddress));
  if (settings.listen.empty() || !settings.socket.empty()) {
    add({.socket_path = settings.socket.empty() ? default_places().sockets().front() : settings.socket});
  }
  return addresses;
}

// Before any thread starts, so that all inherit it and only `sigwait` sees them.
sigset_t block_stop_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction inherited{};
    ::sigaction(signal, nullptr, &inherited);
    // nohup asks us to outlive the terminal.
    if (signal != SIGHUP || inherited.sa_handler != SIG_IGN) ::sigaddset(&signals, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

std::vector<DeviceInfo> devices_last_seen(const std::filesystem::path& file, const std::string& node) {
  ledger::Ledger books(file, ledger::Ledger::Access::kWrite);
  return ledger::devices_last_seen(books, node);
}

[[noreturn]] void shut_down(http::Server& server, agent::Ticker& ticker, agent::Agent& agent) {
  server.stop_listening();
  ticker.stop(kLastTickPatience);
  try {
    agent.flush();
  } catch (const Error& error) {
    log_line(error.what());
    leave(1);
  }
  log_line("stopped");
  leave(0);
}

int run(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  const auto addresses = addresses_of(settings);
  api::Options options{token_of(settings), settings.prices, settings.timezone};
  const sigset_t stop_signals = block_stop_signals();
  std::signal(SIGPIPE, SIG_IGN);
  // With a heap for each thread, what one has freed stays resident for it alone.
  ::mallopt(M_ARENA_MAX, 1);

  const Clock& clock = system_clock();
  LocalEngine engine(settings, scenario_of(arguments), clock);
  const auto first = engine.snapshot();
  if (first->simulated) log_line("SIMULATED: the devices are made up");
  if (first->devices.empty()) log_line("no GPU or NPU was found; `gauger doctor` says why");
  const auto ledger = ledger_file(settings, first->simulated);
  engine.remember(devices_last_seen(ledger, first->node));
  agent::Agent agent(engine, engine.snapshot(), ledger, settings.interval, clock);
  api::Routes routes(agent, std::move(options), clock);
  http::Server server(addresses, {settings.tls_certificate_file, settings.tls_key_file}, routes);
  agent::Ticker ticker([&] { agent.tick(); }, settings.interval, clock);

  for (const http::Address& address : server.addresses()) log_line("listening on " + to_string(address));
  log_line("ready");
  int signal = 0;
  ::sigwait(&stop_signals, &signal);
  shut_down(server, ticker, agent);
}

}  // namespace

Command agent_command() {
  using enum Option::Kind;
  const Options own{
      {"listen", kRepeated, "ADDR", "HOST:PORT or unix:PATH; by default 127.0.0.1:9455 and a local socket"},
      {"interval", kValue, "DURATION", "The time between readings; by default 1s"},
      {"token-file", kValue, "FILE", "Holds the token that TCP clients must send"},
      {"tls-certificate-file", kValue, "FILE", "Serve TCP with TLS, with this certificate chain"},
      {"tls-key-file", kValue, "FILE", "Its private key"}};
  return {"agent",
          "Watch this node, keep its books, and serve them and /metrics",
          "  sudo gauger agent\n"
          "  gauger agent --listen :9455 --listen unix:/run/gauger/agent.sock --token-file token\n"
          "  gauger agent --simulate demo",
          {own, node_options(), file_options()},
          run};
}

}  // namespace gauger::cli
