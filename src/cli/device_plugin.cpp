#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/signals.h"
#include "modes/modes.h"
#include "plugin/plugin.h"
#include "sim/host/simulation.h"

namespace gauger::cli {
namespace {

// The flags of klog and of Huawei's logger, which our log has no use for.
constexpr auto kLogValues = std::to_array<std::string_view>(
    {"v", "vmodule", "hw-loglevel", "stderrthreshold", "log-dir", "log-file", "log-file-max-size", "log-backtrace-at"});
constexpr auto kLogSwitches = std::to_array<std::string_view>(
    {"logtostderr", "alsologtostderr", "add-dir-header", "one-output", "skip-headers", "skip-log-headers"});

// Go takes one dash or two, and HAMi's names have `_` where ours have `-`.
std::vector<std::string> from_hamis_spelling(const std::vector<std::string>& words) {
  std::vector<std::string> ours;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t dashes = word->find_first_not_of('-');
    if (dashes != 1 && dashes != 2) {
      ours.push_back(*word);
      continue;
    }
    const std::size_t sign = word->find('=');
    std::string name = word->substr(dashes, sign - dashes);
    std::ranges::replace(name, '_', '-');
    if (std::ranges::count(kLogSwitches, name) > 0) continue;
    if (name == "h") name = "help";
    std::vector<std::string> flag{"--" + name};
    if (sign != std::string::npos) {
      flag.push_back(word->substr(sign + 1));
    } else if (name != "help" && name != "version" && word + 1 != words.end()) {
      flag.push_back(*++word);
    }
    if (std::ranges::count(kLogValues, name) == 0) ours.insert(ours.end(), flag.begin(), flag.end());
  }
  return ours;
}

// Leaves `length` as it is if the flag was not given.
void read_seconds(const Arguments& arguments, const std::string& name, Duration& length, bool may_be_negative) {
  if (!arguments.has(name)) return;
  const std::string text = arguments.value(name);
  length = naming_flag(name, [&] {
    return may_be_negative && text.starts_with('-') ? -parse_duration(text.substr(1)) : parse_duration(text);
  });
}

[[noreturn]] void tend_until_stopped(plugin::Plugin& plugin, const sigset_t& signals, Duration step) {
  const timespec pause{.tv_sec = step.count() / 1000, .tv_nsec = step.count() % 1000 * 1'000'000};
  int status = 0;
  try {
    for (int signal = -1; signal < 0 || signal == SIGHUP; signal = ::sigtimedwait(&signals, nullptr, &pause)) {
      signal == SIGHUP ? plugin.withdraw() : plugin.tend();
    }
  } catch (const std::exception& error) {
    log_line(error.what());
    status = 1;
  }
  plugin.withdraw();
  if (status == 0) log_line("stopped");
  leave(status);
}

int run_device_plugin(const Arguments& arguments) {
  if (arguments.has("version")) {
    print("gauger " + std::string(version()) + "\n");
    return 0;
  }
  plugin::Options options{arguments.value("config-file"), arguments.value("node-config-file")};
  if (options.config_file.empty()) throw UsageError("give --config_file, the path of HAMi's device-config.yaml");
  read_seconds(arguments, "check-idle-vnpu-interval", options.idle_vnpu_interval, false);
  read_seconds(arguments, "report-time-offset", options.report_time_offset, true);
  const auto settings = arguments.load_settings();
  if (settings.node_name.empty())
    throw UsageError("give --node_name, or set NODE_NAME, as the cluster names this node");

  sigset_t signals = prepare_to_serve();
  ::sigaddset(&signals, SIGHUP);
  ::sigaddset(&signals, SIGQUIT);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::optional<sim::Simulation> simulation;
  if (const std::string scenario = modes::scenario_of(arguments.flags()); !scenario.empty()) {
    simulation.emplace(scenario, system_clock());
    log_line("SIMULATED: the devices are made up");
  }
  options.library = (simulation ? simulation->libraries() : devices::Libraries{}).dcmi;
  plugin::Plugin plugin(options, settings, settings::current_environment());
  tend_until_stopped(plugin, signals, std::min<Duration>(settings.interval, std::chrono::seconds{1}));
}

}  // namespace

Command device_plugin_command() {
  using enum Option::Kind;
  const Options own{
      {"config-file", kValue, "FILE", "HAMi's device-config.yaml; its spelling, --config_file, works for every flag"},
      {"node-config-file", kValue, "FILE", "HAMi's node-config.yaml"},
      {"node-name", kValue, "NAME", "This node's name in the cluster; by default NODE_NAME"},
      {"check-idle-vnpu-interval", kValue, "SECONDS", "Between looks for idle vNPUs; by default 60, and 0 for none"},
      {"report-time-offset", kValue, "SECONDS", "Added to the time in the node's handshake; by default 1"},
      {"interval", kValue, "DURATION", "The time between checks of the chips' health; by default 1s"},
      {"kubeconfig", kValue, "FILE", "How to reach the API server; by default as the pod that this runs in"},
      {"kubelet-root", kValue, "FOLDER", "The kubelet's folder; by default /var/lib/kubelet"},
      {"hami-root", kValue, "FOLDER", "For soft slicing; by default /usr/local/hami-vnpu-core"},
      {"simulate", kValue, "SCENARIO", "Offer a scenario's made-up chips"},
      {"config", kValue, "FILE", "gauger's own settings, in YAML"},
      {"version", kSwitch, "", ""}};
  return {"device-plugin",
          "Offer Ascend chips to Kubernetes, in place of HAMi's plugin",
          "  gauger device-plugin --config_file /device-config.yaml --node_config_file /node-config.yaml\n"
          "  sudo gauger device-plugin --config_file device-config.yaml --node_name npu01 --kubeconfig plugin.conf",
          {own},
          run_device_plugin,
          from_hamis_spelling};
}

}  // namespace gauger::cli
