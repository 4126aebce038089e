#include "scheduler/scheduler.h"

#include "base/duration_range.h"
#include "base/file.h"
#include "base/host_name.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/listening.h"
#include "cli/signals.h"
#include "modes/modes.h"
#include "scheduler/service.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kDefaultSchedulerAddress = "127.0.0.1:9457";
constexpr const char* kOwnNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";
constexpr std::size_t kLongestObjectName = 253;

Duration length_flag(const Arguments& arguments, const std::string& name, Duration usual, Duration shortest,
                     Duration longest) {
  if (!arguments.has(name)) return usual;
  return naming_flag(name, [&] { return parse_duration_between(arguments.value(name), shortest, longest); });
}

std::string object_name_flag(const Arguments& arguments, const std::string& name, const std::string& usual) {
  if (!arguments.has(name)) return usual;
  const std::string text = arguments.value(name);
  if (text.empty() || text.size() > kLongestObjectName || !kube::is_name(text) ||
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos) {
    throw UsageError("--" + name + ": " + quote(text) + " is no name in Kubernetes; use up to " +
                     std::to_string(kLongestObjectName) + " small letters, digits, dashes and dots");
  }
  return text;
}

scheduler::Options scheduler_options(const Arguments& arguments) {
  using namespace std::chrono_literals;
  scheduler::Options options{.is_dry_run = arguments.has("dry-run")};
  if (arguments.value("reserve-after") == "never") {
    options.reserve_after.reset();
  } else {
    options.reserve_after = length_flag(arguments, "reserve-after", options.reserve_after.value(), 0s, 365 * 24h);
  }
  if (const auto own = try_read_file(kOwnNamespaceFile, kLongestObjectName)) options.lease_namespace = trim(*own);
  options.lease_namespace = object_name_flag(arguments, "lease-namespace", options.lease_namespace);
  options.lease_name = object_name_flag(arguments, "lease-name", options.lease_name);
  options.lease_duration = length_flag(arguments, "lease-duration", options.lease_duration, 1s, 1h);
  options.request_timeout = length_flag(arguments, "request-timeout", options.request_timeout, 100ms, 1min);
  options.identity = short_host_name() + "_" + scheduler::random_word();
  return options;
}

int run_scheduler(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  // Not the setting `listen`, which on the same host is an agent's or a hub's.
  const auto addresses = addresses_in(arguments.values("listen"), kDefaultSchedulerAddress);
  scheduler::Options options = scheduler_options(arguments);
  const sigset_t stop_signals = prepare_to_serve();

  scheduler::Scheduler scheduler(kube::connect(settings.kubeconfig, settings::current_environment()),
                                 std::move(options), system_clock());
  scheduler::Service service(scheduler, modes::token_of(settings), system_clock());
  http::Server server(addresses, {settings.tls_certificate_file, settings.tls_key_file}, service);
  log_listening(server.addresses());
  log_line("ready");
  {
    const std::jthread work([&](const std::stop_token& stop) { scheduler.run(stop); });
    wait_for_signal(stop_signals);
  }
  server.stop_listening();
  log_line("stopped");
  leave(0);
}

}  // namespace

Command scheduler_command() {
  using enum Option::Kind;
  const Options own{
      {"kubeconfig", kValue, "FILE", "How to reach the API server; by default as the pod that this runs in"},
      {"dry-run", kSwitch, "", "Write nothing, and log what would be done"},
      {"reserve-after", kValue, "DURATION", "Keep room for a gang that has waited so long, or `never`; by default 10m"},
      {"lease-namespace", kValue, "NAME", "Of the Lease that elects the leader; by default its pod's, or kube-system"},
      {"lease-name", kValue, "NAME", "By default gauger-scheduler"},
      {"lease-duration", kValue, "DURATION", "How long a dead leader keeps its lease; by default 15s"},
      {"request-timeout", kValue, "DURATION", "For each write to the API server; by default 10s"},
      {"listen", kRepeated, "ADDR", "HOST:PORT or unix:PATH; by default 127.0.0.1:9457"},
      {"token-file", kValue, "FILE", "Holds the token that TCP clients must send to read the gangs"},
      {"tls-certificate-file", kValue, "FILE", "Serve TCP with TLS, with this certificate chain"},
      {"tls-key-file", kValue, "FILE", "Its private key"},
      {"config", kValue, "FILE", "gauger's settings, in YAML"}};
  return {"scheduler",
          "Start a Kubernetes gang's pods together, or not at all",
          "  gauger scheduler --kubeconfig ~/.kube/config --dry-run\n"
          "  gauger scheduler --listen :9457 --token-file read-token --reserve-after 30m",
          {own},
          run_scheduler};
}

}  // namespace gauger::cli
