#include "views/profile_figures.h"

#include <fmt/format.h>

#include <cstring>

#include "base/text.h"
#include "views/figures.h"

namespace gauger::views {
namespace {

// To three digits, or whole and in groups from 100 on.
std::string number(double value) {
  const double size = std::abs(value);
  if (size < 99.95 || size >= 1e15) return fmt::format("{:.3g}", value);
  const std::string grouped = decimal(std::round(value));
  return grouped.substr(0, grouped.find('.'));
}

std::string number(Figure value) { return value ? number(*value) : std::string(kUnknown); }

std::string scaled(Figure amount, double step, const std::vector<std::string_view>& units) {
  if (!amount) return std::string(kUnknown);
  std::size_t unit = 0;
  for (; *amount >= step && unit + 1 < units.size(); ++unit) *amount /= step;
  return fmt::format("{} {}", number(*amount), units[unit]);
}

std::string bytes(Figure amount) { return scaled(amount, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}); }
std::string joules(Figure amount) { return scaled(amount, 1000, {"J", "kJ", "MJ", "GJ"}); }

std::string seconds(Figure length) {
  if (length && *length >= 2 * kMinute) return format_duration(std::chrono::seconds{std::llround(*length)});
  return scaled(length ? Figure{*length * 1000} : length, 1000, {"ms", "s"});
}

std::string cpus(Figure count) { return fmt::format("{:.2f}", count.value_or(0)); }

// Joins the phrases whose figure is known.
std::string known(const std::vector<std::pair<Figure, std::string>>& phrases) {
  std::vector<std::string> kept;
  for (const auto& [figure, phrase] : phrases) {
    if (figure) kept.push_back(phrase);
  }
  return join(kept, ", ");
}

Figure sum(Figure one, Figure other) { return one || other ? Figure{one.value_or(0) + other.value_or(0)} : one; }

std::string sampling_of(const profile::Summary& summary) {
  std::string text =
      summary.samples == 0 ? "no sample between its start and its end" : count_of(summary.samples, "sample");
  if (summary.missed_samples > 0)
    text += fmt::format(", {} missed", number(static_cast<double>(summary.missed_samples)));
  if (summary.level != profile::Level::kProcess) text += fmt::format(", at the {} level", to_string(summary.level));
  if (summary.nodes.size() > 1) text += ", on " + count_of(std::ssize(summary.nodes), "node");
  return text;
}

std::string memory_of(const profile::Spread& memory) {
  return known({{memory.mean, bytes(memory.mean) + " on average"}, {memory.capacity, "of " + bytes(memory.capacity)}});
}

Grid devices_of(const profile::Summary& summary) {
  Grid grid{
      "Devices",
      {{"Node"}, {"Device"}, {"Model"}, {"Use", true}, {"Peak memory", true}, {"Energy", true}, {"Throttled", true}}};
  for (const profile::DeviceSummary& one : summary.devices) {
    if (!one.used) continue;
    grid.rows.push_back({summary.nodes.size() > 1 ? one.node : "",
                         fmt::format("{} {}", one.device.vendor, one.device.index), one.device.model,
                         (one.estimated && one.utilization_ratio ? "~" : "") + percent(one.utilization_ratio),
                         bytes(one.peak_memory_bytes), joules(one.energy_joules),
                         one.throttled_ratio > 0 ? percent(one.throttled_ratio) : ""});
  }
  return grid;
}

Grid nodes_of(const profile::Summary& summary) {
  Grid grid{"Nodes", {{"Node"}, {"CPU", true}, {"Peak memory", true}, {"Covered", true}}};
  if (summary.nodes.size() < 2) return grid;
  for (const profile::NodeSummary& one : summary.nodes) {
    grid.rows.push_back({one.node, seconds(one.cpu_seconds), bytes(one.peak_rss_bytes), percent(one.covered_ratio)});
  }
  return grid;
}

Grid columns_of(const profile::Summary& summary) {
  Grid grid{"Your collectors",
            {{"Column"}, {"Mean", true}, {"Lowest", true}, {"Highest", true}, {"Unit"}, {"Total", true}}};
  for (const auto& [column, spread, total] : summary.columns) {
    const bool is_counter = column.kind == profile::Column::Kind::kCounter;
    grid.rows.push_back({column.name, number(spread.mean), number(spread.lowest), number(spread.highest),
                         column.unit + (is_counter ? "/s" : ""), is_counter ? number(total) : ""});
  }
  return grid;
}

}  // namespace

std::string outcome_of(const ProfiledRun& run) {
  if (run.signal == 0) return fmt::format("exited with status {}", run.exit_code);
  const char* name = ::sigabbrev_np(run.signal);
  return name == nullptr ? fmt::format("was ended by signal {}", run.signal) : fmt::format("was ended by SIG{}", name);
}

std::vector<Fact> facts_of(const profile::Summary& summary) {
  std::vector<Fact> facts{{"Time", seconds(summary.wall_seconds), sampling_of(summary)}};
  const auto add = [&](std::string label, Figure figure, std::string (*show)(Figure), std::string detail) {
    if (figure) facts.push_back({std::move(label), show(figure), std::move(detail)});
  };
  const profile::Spread& busy = summary.cpus;
  const std::string allowed = busy.capacity ? " of " + number(busy.capacity) : "";
  add("CPU", summary.cpu_seconds, seconds,
      known({{busy.mean, cpus(busy.mean) + allowed + (busy.capacity == 1 ? " CPU" : " CPUs") + " on average"},
             {busy.highest, cpus(busy.highest) + " at most"}}));
  const std::string summed =
      summary.peak_processes > 1 ? "; the sum of RSS over up to " + number(summary.peak_processes) + " processes" : "";
  add("Peak memory", summary.peak_rss_bytes, bytes, memory_of(summary.memory_bytes) + summed);
  add("Peak PSS", summary.pss_bytes.highest, bytes,
      bytes(summary.pss_bytes.mean) + " on average; shared pages count once");
  add("Disk", sum(summary.read_bytes, summary.written_bytes), bytes,
      known({{summary.read_bytes, bytes(summary.read_bytes) + " read"},
             {summary.written_bytes, bytes(summary.written_bytes) + " written"}}));
  add("Network", sum(summary.received_bytes, summary.sent_bytes), bytes,
      fmt::format("{} in, {} out, by all processes", bytes(summary.received_bytes), bytes(summary.sent_bytes)));

  const auto used = std::ranges::count(summary.devices, true, &profile::DeviceSummary::used);
  const std::string devices = count_of(std::ssize(summary.devices), "device");
  if (used == 0 && !summary.devices.empty()) facts.push_back({"GPU", "none", "no process was seen on " + devices});
  if (used == 0) return facts;
  add("GPU", summary.gpu_utilization_ratio.mean, percent, fmt::format("busy on average, on {} of {}", used, devices));
  add("GPU memory", summary.gpu_memory_bytes.highest, bytes, "at the peak; " + memory_of(summary.gpu_memory_bytes));
  add("GPU energy", summary.energy_joules, joules,
      number(summary.power_watts) + " W on average" +
          (summary.energy_is_partial ? "; a part is unknown and left out" : ""));
  return facts;
}

std::vector<Grid> grids_of(const profile::Summary& summary) {
  std::vector<Grid> grids{devices_of(summary), nodes_of(summary), columns_of(summary)};
  std::erase_if(grids, [](const Grid& grid) { return grid.rows.empty(); });
  return grids;
}

}  // namespace gauger::views
