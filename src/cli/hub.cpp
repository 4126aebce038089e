#include "hub/hub.h"

#include <sys/resource.h>

#include "api/routes.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/listening.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "hub/gang_recorder.h"
#include "hub/snapshots.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kDefaultHubAddress = "127.0.0.1:9456";

// The usual 1,024 are fewer than a large cluster's agents.
void allow_all_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

int forget_nodes(const std::filesystem::path& file, const std::vector<std::string>& nodes) {
  // A reader refuses a ledger that is not there, where a writer would make one.
  const ledger::Ledger existing(file, ledger::Ledger::Access::kRead);
  ledger::Ledger books(file, ledger::Ledger::Access::kWrite);
  for (const std::string& node : nodes) {
    hub::forget_node(books, node);
    log_line("forgot the node " + quote(node) + "; its books stay");
  }
  return 0;
}

int run_hub(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  if (arguments.has("forget")) return forget_nodes(hub_ledger(settings), arguments.values("forget"));
  const auto addresses = addresses_in(settings.listen, kDefaultHubAddress);
  api::Options options{
      .token = modes::token_of(settings),
      .prices = settings.prices,
      .zone = settings.timezone,
      .finding_rules = settings.findings,
      .ship_token = settings.ship_token_file.empty() ? "" : settings::read_token(settings.ship_token_file)};
  if (!options.token.empty() && options.token == options.ship_token) {
    throw UsageError(
        "--token-file and --ship-token-file hold the same token, so every node could read; make them differ");
  }
  if (arguments.has("kubeconfig") && !settings.kubernetes) throw UsageError("--kubeconfig needs --kubernetes");
  const auto cluster =
      settings.kubernetes ? kube::connect(settings.kubeconfig, settings::current_environment()) : nullptr;
  const sigset_t stop_signals = prepare_to_serve();
  allow_all_descriptors();

  const auto books = hub_ledger(settings);
  hub::Hub hub(books, system_clock());
  std::optional<hub::GangRecorder> recorder;
  std::unique_ptr<gang::Watcher> gangs;
  if (cluster) {
    recorder.emplace(books);
    gangs = gang::watch_gangs(cluster, system_clock(), [&](const gang::Survey& survey) { recorder->note(survey); });
    hub.show_gangs_of(*gangs);
  }
  api::Routes routes(hub, std::move(options), system_clock());
  http::Server server(addresses, {settings.tls_certificate_file, settings.tls_key_file}, routes);
  hub.start([&] { server.wake_streams(); });

  if (!ledger::is_url(books)) log_line("the books are in " + books.string());
  if (settings.ship_token_file.empty()) log_line("there is no --ship-token-file, so no agent can ship over TCP");
  log_listening(server.addresses());
  log_line("ready");
  wait_for_signal(stop_signals);
  // Nothing is lost by leaving at once: a shipment counts only when it is committed, and is otherwise sent again.
  server.stop_listening();
  if (recorder) recorder->stop();
  log_line("stopped");
  leave(0);
}

}  // namespace

Command hub_command() {
  using enum Option::Kind;
  const Options own{{"listen", kRepeated, "ADDR", "HOST:PORT or unix:PATH; by default 127.0.0.1:9456"},
                    {"token-file", kValue, "FILE", "Holds the token that TCP clients must send to read"},
                    {"ship-token-file", kValue, "FILE", "Holds the token that agents must send to ship"},
                    {"tls-certificate-file", kValue, "FILE", "Serve TCP with TLS, with this certificate chain"},
                    {"tls-key-file", kValue, "FILE", "Its private key"},
                    {"kubernetes", kSwitch, "", "Watch a Kubernetes cluster's gangs"},
                    {"kubeconfig", kValue, "FILE", "How to reach it; by default KUBECONFIG, or as a pod"},
                    {"forget", kRepeated, "NODE", "Serve nothing, but take a retired node off the list"}};
  return {"hub",
          "Keep a whole cluster's books, and serve them and the web page",
          "  gauger hub --listen :9456 --token-file read-token --ship-token-file ship-token \\\n"
          "      --tls-certificate-file hub.crt --tls-key-file hub.key\n"
          "  gauger hub --ledger postgresql://gauger@db/gauger --config hub.yaml\n"
          "  gauger hub --forget gpu07",
          {own, file_options()},
          run_hub};
}

}  // namespace gauger::cli
