#include <unistd.h>

#include <future>
#include <thread>

#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/signals.h"
#include "compat/exporter.h"
#include "compat/exporter_cluster.h"
#include "compat/exporter_flags.h"
#include "modes/modes.h"

namespace gauger::cli {
namespace {

// An agent that takes longer over its first answer does not hold up the start.
constexpr Duration kFirstPatience = std::chrono::seconds{1};
constexpr Duration kKubeletTimeout = std::chrono::seconds{10};
constexpr Duration kBetweenKubeletQuestions = std::chrono::seconds{1};

void warn_of(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) log_line("warning: " + warning);
}

void name_the_host(compat::PageOptions& page, const settings::Flags& flags, const settings::Settings& settings) {
  if (!page.host_label.empty()) page.host_label = settings.dcgm_host_label;
  page.host_name = flags.contains("connect") ? settings.node_name : compat::host_name_of(settings);
}

// By the rules of sd_listen_fds(3).
void take_systemd_socket(http::Address& address, const settings::Environment& environment) {
  constexpr int kFirstSocket = 3;
  const auto addressee = environment.find("LISTEN_PID");
  if (addressee != environment.end() && addressee->second == std::to_string(::getpid())) {
    address = {.inherited = kFirstSocket};
  } else {
    warn_of({"--web-systemd-socket: systemd has handed over no socket, so gauger opens --address itself"});
  }
}

// As in dcgm-exporter, a cluster that cannot be found costs only the labels that need it.
std::shared_ptr<compat::KubeletPods> pods_of(const compat::KubernetesOptions& options,
                                             const settings::Settings& settings,
                                             const settings::Environment& environment) {
  std::unique_ptr<compat::PodDetails> details;
  try {
    const std::string node = to_lower(compat::host_name_of(settings));
    details = compat::watch_pod_details(options, node, settings.kubeconfig, environment);
  } catch (const Error& error) {
    warn_of({std::string("pods get no UID, labels or claims: ") + error.what()});
  }
  const auto socket = options.socket.empty() ? kubelet::pod_resources_socket(settings.kubelet_root) : options.socket;
  const auto ask = [socket] { return kubelet::list_assignments(socket, kKubeletTimeout); };
  return std::make_shared<compat::KubeletPods>(options, ask, std::move(details), system_clock());
}

// The thread is never joined, as an agent or a kubelet may keep it waiting.
std::future<void> keep_refreshing(std::function<void()> refresh, Duration period) {
  std::promise<void> first;
  auto done = first.get_future();
  std::thread([refresh = std::move(refresh), period, first = std::move(first)]() mutable {
    refresh();
    first.set_value();
    for (;;) {
      std::this_thread::sleep_for(period);
      refresh();
    }
  }).detach();
  return done;
}

[[noreturn]] void serve(compat::Exporter& exporter, const http::Address& address, const http::Tls& tls,
                        const sigset_t& signals) {
  try {
    http::Server server({address}, tls, exporter);
    log_line("listening on " + to_string(server.addresses().front()));
    log_line("ready");
    // dcgm-exporter reloads on SIGHUP. We notice a changed file unasked.
    while (wait_for_signal(signals) == SIGHUP) {
    }
    server.stop_listening();
    leave(0);
  } catch (const std::exception& error) {
    // The caller's exporter is in use on another thread, and must not be destroyed.
    log_line(error.what());
    leave(1);
  }
}

}  // namespace

int run_dcgm_exporter(std::span<char*> words) {
  const auto environment = settings::current_environment();
  auto options = compat::read_exporter_options(std::vector<std::string_view>(words.begin(), words.end()), environment);
  if (options.wants_help || options.wants_version) {
    print(options.wants_help ? compat::exporter_help() : "gauger " + std::string(version()) + "\n");
    return 0;
  }
  warn_of(options.warnings);
  if (options.wants_systemd_socket) take_systemd_socket(options.address, environment);
  const auto web =
      options.web_config_file.empty() ? compat::WebConfig{} : compat::read_web_config(options.web_config_file);
  warn_of(web.warnings);
  const auto settings = settings::load(options.own, environment);
  name_the_host(options.series.page, options.own, settings);

  // Looking at our own engine's snapshot costs nothing, so we see each one soon after it is taken.
  const bool is_remote = options.own.contains("connect");
  const Duration period = options.own.contains("embedded") ? settings.interval / 2 : settings.interval;
  const sigset_t signals = prepare_to_serve();
  const auto pods = options.kubernetes.is_on ? pods_of(options.kubernetes, settings, environment) : nullptr;
  compat::Exporter::Troubles troubles;
  if (pods) {
    options.series.pods = [pods](const Snapshot& snapshot) { return pods->on(snapshot); };
    options.series.names_all_pods = options.kubernetes.shows_replicas;
    troubles = [pods] { return pods->troubles(); };
  }
  compat::Exporter exporter(std::move(options.series), web, {period, is_remote}, system_clock(), std::move(troubles));
  const auto feed = modes::open_feed(options.own, settings);
  if (pods) {
    keep_refreshing([pods] { pods->refresh(); }, std::max(period, kBetweenKubeletQuestions)).wait_for(kFirstPatience);
  }
  keep_refreshing([&] { exporter.refresh(*feed); }, period).wait_for(kFirstPatience);
  serve(exporter, options.address, web.tls, signals);
}

}  // namespace gauger::cli
