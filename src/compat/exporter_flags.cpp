#include "compat/exporter_flags.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "compat/exporter_cluster.h"
#include "compat/exporter_flag_table.h"
#include "http/dcgm_address.h"

namespace gauger::compat {
namespace {

constexpr Duration kShortestInterval{10};
constexpr std::string_view kAgentPort = ":9455";

struct Given {
  std::string value;
  // The flag or the variable, for messages.
  std::string source;
};
using GivenFlags = std::map<std::string_view, Given>;

const ExporterFlag* flag_named(std::string_view name) {
  for (const ExporterFlag& flag : exporter_flags()) {
    if (!name.empty() && (name == flag.name || name == flag.alias)) return &flag;
  }
  return nullptr;
}

bool is_flag(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }

void read_words(std::span<const std::string_view> words, GivenFlags& given, std::vector<std::string>& warnings) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (word == "--") continue;
    if (!is_flag(word)) {
      warnings.push_back(quote(word) + " is no flag, and is ignored; a switch takes its value as in -k=false");
      continue;
    }
    const std::string_view spelt = word.substr(0, word.find('='));
    const bool has_value = spelt.size() < word.size();
    const bool is_last = at + 1 == words.size();
    const ExporterFlag* flag = flag_named(spelt.substr(spelt.starts_with("--") ? 2 : 1));
    if (flag == nullptr) {
      std::string warning = quote(spelt) + " is unknown, and is ignored";
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
      if (!has_value && !is_last && !is_flag(words[at + 1])) ++at;
      continue;
    }
    if (!has_value && !flag->is_switch() && is_last) throw UsageError(std::string(spelt) + " needs a value");
    const std::string_view value = has_value ? word.substr(spelt.size() + 1) : flag->is_switch() ? "true" : words[++at];
    Given& known = given[flag->name];
    known = {(flag->is_list() ? known.value + "," : "").append(value), std::string(spelt)};
  }
}

std::optional<bool> truth_of(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "1" || word == "t" || word == "true") return true;
  if (word == "0" || word == "f" || word == "false") return false;
  return std::nullopt;
}

Duration milliseconds_of(std::string_view text) {
  const auto count = parse_number<std::int32_t>(trim(text));
  if (count <= 0) throw UsageError(quote(text) + " is not a whole number of milliseconds from 1 to 2147483647");
  return Duration{*count};
}

std::string agent_address(std::string_view text) {
  const std::string address = http::from_dcgm_address(text);
  const bool lacks_port = address.find(':') == std::string::npos || address.ends_with(']');
  return lacks_port && !address.starts_with("unix:") ? address + std::string(kAgentPort) : address;
}

std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items;
  for (const std::string_view item : split(list, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

void take_for_kubernetes(std::string_view name, const std::string& value, KubernetesOptions& options) {
  if (name == "kubernetes") options.is_on = true;
  if (name == "pod-resources-kubelet-socket") options.socket = value;
  if (name == "nvidia-resource-names") options.resources = items_of(value);
  if (name == "kubernetes-virtual-gpus") options.shows_replicas = true;
  if (name == "kubernetes-enable-pod-uid") options.shows_uid = true;
  if (name == "kubernetes-enable-pod-labels") options.shows_labels = true;
  if (name == "kubernetes-pod-label-allowlist-regex") options.allows_label = matcher_of(items_of(value));
  if (name == "kubernetes-enable-dra") options.reads_claims = true;
  if (name == "kubernetes-gpu-id-type" && !value.empty() && value != "uid" && value != "device-name") {
    throw UsageError(quote(value) + " is neither uid nor device-name");
  }
}

// A switch is taken only if it is on.
void take(const ExporterFlag& flag, const Given& given, ExporterOptions& options) {
  const std::string_view name = flag.name;
  const std::string& value = given.value;
  SeriesOptions& series = options.series;
  if (flag.support == ExporterFlag::kOwn) options.own[std::string(name)] = {value};
  take_for_kubernetes(name, value, options.kubernetes);
  if (name == "help") options.wants_help = true;
  if (name == "version") options.wants_version = true;
  if (name == "collectors" && !value.empty()) series.counters_file = value;
  if (name == "address") options.address = http::parse_address(value);
  if (name == "collect-interval") series.windows.period = milliseconds_of(value);
  if (name == "devices") series.page.devices = DeviceChoice(value);
  if (name == "no-hostname") series.page.host_label.clear();
  if (name == "use-old-namespace") series.page.old_namespace = true;
  if (name == "replace-blanks-in-model-name") series.page.dashes_in_model = true;
  if (name == "xid-count-window-size") series.windows.xids = milliseconds_of(value);
  if (name == "clock-events-count-window-size") series.windows.clock_events = milliseconds_of(value);
  if (name == "hpc-job-mapping-dir") series.job_folder = value;
  if (name == "web-config-file") options.web_config_file = value;
  if (name == "web-systemd-socket") options.wants_systemd_socket = true;
  if (name == "remote-hostengine-info" && value.starts_with("vsock:")) {
    options.warnings.push_back(given.source + " is ignored: gauger has no vsock, and reads the devices itself");
  } else if (name == "remote-hostengine-info" && !value.empty()) {
    options.own["connect"] = {agent_address(value)};
  }
}

void consider(const ExporterFlag& flag, const Given& given, ExporterOptions& options) {
  const auto truth = truth_of(given.value);
  if (flag.is_switch() && truth == false) return;
  if (flag.support == ExporterFlag::kUnserved) {
    if (given.value != flag.value)
      options.warnings.push_back(fmt::format("{} is ignored: {}", given.source, flag.text));
    return;
  }
  try {
    if (flag.is_switch() && !truth) throw UsageError(quote(given.value) + " is neither true nor false");
    take(flag, given, options);
  } catch (const UsageError& error) {
    throw UsageError(given.source + ": " + error.what());
  }
}

std::string help_of(ExporterFlag::Support support) {
  std::string text;
  for (const ExporterFlag& flag : exporter_flags()) {
    if (flag.support != support) continue;
    std::string names = flag.alias.empty() ? "" : fmt::format("-{}, ", flag.alias);
    names.append("--").append(flag.name);
    if (support == ExporterFlag::kUnserved) {
      text += fmt::format("  {:<42}{}\n", names, flag.full_variable());
      continue;
    }
    if (!flag.is_switch()) names.append(" ").append(flag.value);
    text += fmt::format("  {}\n      {}\n", trim(fmt::format("{:<42}{}", names, flag.full_variable())), flag.text);
  }
  return text;
}

}  // namespace

ExporterOptions read_exporter_options(std::span<const std::string_view> words,
                                      const settings::Environment& environment) {
  ExporterOptions options;
  GivenFlags given;
  read_words(words, given, options.warnings);
  // A flag that chooses the mode wins over the variable that names an agent.
  const bool has_mode =
      given.contains("connect") || given.contains("embedded") || given.contains("child") || given.contains("simulate");
  for (const ExporterFlag& flag : exporter_flags()) {
    const auto variable = environment.find(flag.full_variable());
    if (variable != environment.end() && !(has_mode && flag.name == "remote-hostengine-info")) {
      given.try_emplace(flag.name, Given{variable->second, variable->first});
    }
    if (const auto found = given.find(flag.name); found != given.end()) consider(flag, found->second, options);
  }

  settings::Flags& own = options.own;
  const Duration interval = std::clamp(options.series.windows.period, kShortestInterval, kLongestExporterInterval);
  own["interval"] = {fmt::format("{}ms", interval.count())};
  // No series needs the scheduler.
  own["slurm"] = {"off"};
  own["kubernetes"] = {"off"};
  if (!own.contains("connect") && !own.contains("child")) own.try_emplace("embedded", 1, "true");
  return options;
}

std::string exporter_help() {
  return fmt::format(
      "Serve dcgm-exporter's metrics for NVIDIA, Ascend and AMD devices\n"
      "Usage: gauger dcgm-exporter [FLAGS]\n\n"
      "A flag has one dash or two, and its value follows a space or `=`. A switch is turned off as in -n=false.\n\n"
      "dcgm-exporter's flags, and their variables:\n{}\n"
      "gauger's own:\n{}\n"
      "Not served; each gets a warning, as does a flag that is unknown:\n{}\n"
      "Examples:\n"
      "  gauger dcgm-exporter -f counters.csv -c 1000\n"
      "  gauger dcgm-exporter -r unix:///run/gauger/agent.sock\n"
      "  gauger dcgm-exporter --simulate demo -a 127.0.0.1:9400\n",
      help_of(ExporterFlag::kServed), help_of(ExporterFlag::kOwn), help_of(ExporterFlag::kUnserved));
}

}  // namespace gauger::compat
