#include "agent/agent.h"

#include "agent/cluster_health.h"
#include "agent/shipper.h"
#include "api/hami_service.h"
#include "base/log.h"
#include "cli/listening.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "compat/agent_series.h"
#include "ledger/device_store.h"
#include "ledger/history.h"
#include "modes/parent_line.h"
#include "modes/private_engine.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kDefaultAddress = "127.0.0.1:9455";
constexpr Duration kLastTickPatience = std::chrono::seconds{3};
constexpr Duration kLastShipmentPatience = std::chrono::seconds{10};

std::vector<http::Address> addresses_of(const settings::Settings& settings) {
  auto addresses = addresses_in(settings.listen, kDefaultAddress);
  if (!settings.listen.empty() && settings.socket.empty()) return addresses;
  const auto socket = settings.socket.empty() ? default_places().sockets().front() : settings.socket;
  const http::Address local{.socket_path = socket};
  if (std::ranges::count(addresses, local) == 0) addresses.push_back(local);
  return addresses;
}

void recall_from(const std::filesystem::path& file, const std::string& node, modes::LocalEngine& engine) {
  ledger::Ledger books(file, ledger::Ledger::Access::kWrite);
  engine.recall(ledger::devices_last_seen(books, node), ledger::numbered_events(books, node));
}

[[noreturn]] void shut_down(http::Server& server, engine::Ticker& ticker, agent::Agent& agent,
                            std::optional<agent::Shipper>& shipper) {
  server.stop_listening();
  ticker.stop(kLastTickPatience);
  int status = 0;
  try {
    agent.flush();
  } catch (const Error& error) {
    log_line(error.what());
    status = 1;
  }
  if (const auto failure = shipper ? shipper->finish(kLastShipmentPatience) : std::nullopt) {
    log_line("the last of the books waits in the ledger for the next start: " + *failure);
  }
  if (status == 0) log_line("stopped");
  leave(status);
}

// Serves the program that started it, until that ends.
[[noreturn]] void run_privately(const Arguments& arguments) {
  const sigset_t stop_signals = prepare_to_serve();
  const modes::ParentLine parent;
  const auto settings = arguments.load_settings();
  modes::PrivateEngine engine(settings, modes::scenario_of(arguments.flags()));
  api::Routes routes(engine.agent(),
                     {.prices = settings.prices, .zone = settings.timezone, .finding_rules = settings.findings},
                     system_clock());
  http::Server server({{.socket_path = parent.socket()}}, {}, routes);
  engine.start([&] { server.wake_streams(); });
  parent.say_ready();
  wait_for_signal(stop_signals);
  parent.leave();
}

int run_agent(const Arguments& arguments) {
  if (arguments.has("private")) run_privately(arguments);
  const auto settings = arguments.load_settings();
  const auto addresses = addresses_of(settings);
  api::Options options{modes::token_of(settings), settings.prices, settings.timezone, settings.dcgm_open_routes};
  options.finding_rules = settings.findings;
  std::optional<compat::AgentSeries> dcgm_series;
  if (!settings.dcgm_counters.empty()) {
    dcgm_series.emplace(settings);
    options.more_metrics = [&](const Snapshot& snapshot) { return dcgm_series->page(snapshot); };
  }
  std::optional<agent::Shipper> shipper;
  if (!settings.hub.empty()) shipper.emplace(settings);
  const sigset_t stop_signals = prepare_to_serve();

  const Clock& clock = system_clock();
  modes::LocalEngine engine(settings, modes::scenario_of(arguments.flags()), clock);
  const auto glimpse = engine.peek();
  if (glimpse->simulated) log_line("SIMULATED: the devices are made up");
  if (glimpse->devices.empty()) log_line("no GPU or NPU was found; `gauger doctor` says why");
  const auto ledger = ledger_file(settings, glimpse->simulated);
  recall_from(ledger, glimpse->node, engine);
  const auto first = engine.settled_snapshot();
  agent::ClusterHealth cluster_health(settings, arguments.flags(), first->simulated, clock);
  agent::Agent agent(engine, first, ledger, settings.interval, clock);
  cluster_health.add_collectors_to(agent);
  if (shipper) agent.add_collector([&] { return shipper->status(); });
  if (dcgm_series) dcgm_series->observe(*first);
  api::Routes routes(agent, std::move(options), clock);
  http::Server server(addresses, {settings.tls_certificate_file, settings.tls_key_file}, routes);
  const auto hami = api::serve_hami_metrics(settings.hami_metrics, agent);
  cluster_health.observe(first);
  const auto tick = [&] {
    const EventId before = agent.events().last();
    const auto snapshot = agent.tick();
    if (agent.events().last() != before) server.wake_streams();
    if (dcgm_series) dcgm_series->observe(*snapshot);
    cluster_health.observe(snapshot);
  };
  engine::Ticker ticker(tick, settings.interval, clock);

  log_listening(server.addresses());
  if (hami) log_line("HAMi's metrics are on " + to_string(hami->server.addresses().front()));
  if (shipper) shipper->start(ledger, [&] { return agent.snapshot(); });
  log_line("ready");
  wait_for_signal(stop_signals);
  if (hami) hami->server.stop_listening();
  shut_down(server, ticker, agent, shipper);
}

}  // namespace

Command agent_command() {
  using enum Option::Kind;
  const Options own{
      {"listen", kRepeated, "ADDR", "HOST:PORT or unix:PATH; by default 127.0.0.1:9455 and a local socket"},
      {"interval", kValue, "DURATION", "The time between readings; by default 1s"},
      {"token-file", kValue, "FILE", "Holds the token that TCP clients must send"},
      {"tls-certificate-file", kValue, "FILE", "Serve TCP with TLS, with this certificate chain"},
      {"tls-key-file", kValue, "FILE", "Its private key"},
      {"hub", kValue, "URL", "Ship the books and snapshots to this hub, such as https://HOST:9456"},
      {"ship-token-file", kValue, "FILE", "Holds the hub's token for that"},
      {"tls-authority-file", kValue, "FILE", "Trust this certificate for the hub"},
      {"dcgm-counters", kValue, "FILE", "Serve dcgm-exporter's series too: its counters file, or `default`"},
      {"dcgm-routes", kValue, "open|guarded", "Whether the /dcgm/ routes need no token on any address"},
      {"hami-metrics", kValue, "ADDR", "Serve HAMi's metrics for Ascend there too, as on :9395"},
      {"node-condition", kSwitch, "", "Tell Kubernetes of a failed device, by a node condition and Events"},
      {"node-taint", kSwitch, "", "Taint this node while a device has failed"},
      {"slurm-drain", kSwitch, "", "Drain this node in Slurm while a device has failed"},
      {"private", kSwitch, "", ""}};
  return {"agent",
          "Watch this node, keep its books, and serve them and /metrics",
          "  sudo gauger agent\n"
          "  gauger agent --listen :9455 --listen unix:/run/gauger/agent.sock --token-file token\n"
          "  sudo gauger agent --hub https://hub:9456 --ship-token-file ship-token --tls-authority-file hub.crt\n"
          "  gauger agent --simulate demo",
          {own, limit_options(), node_options(), file_options()},
          run_agent};
}

}  // namespace gauger::cli
