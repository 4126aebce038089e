#include <unistd.h>

#include <future>
#include <thread>

#include "base/log.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/signals.h"
#include "compat/exporter.h"
#include "compat/exporter_flags.h"
#include "modes/modes.h"

namespace gauger::cli {
namespace {

// An agent that takes longer over its first answer does not hold up the start.
constexpr Duration kFirstPatience = std::chrono::seconds{1};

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

// The thread is never joined, as an agent may keep it waiting.
std::future<void> keep_refreshing(compat::Exporter& exporter, engine::Feed& feed, Duration period) {
  std::promise<void> first;
  auto done = first.get_future();
  std::thread([&exporter, &feed, period, first = std::move(first)]() mutable {
    exporter.refresh(feed);
    first.set_value();
    for (;;) {
      std::this_thread::sleep_for(period);
      exporter.refresh(feed);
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
    for (int signal = SIGHUP; signal == SIGHUP;) ::sigwait(&signals, &signal);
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
  compat::Exporter exporter(std::move(options.series), web, {period, is_remote}, system_clock());
  const sigset_t signals = prepare_to_serve();
  const auto feed = modes::open_feed(options.own, settings);
  keep_refreshing(exporter, *feed, period).wait_for(kFirstPatience);
  serve(exporter, options.address, web.tls, signals);
}

}  // namespace gauger::cli
