#include "profile/rates.h"

#include "base/error.h"
#include "base/text.h"
#include "profile/rates_columns.h"
#include "profile/rates_steps.h"
#include "profile/summary_excerpt.h"

namespace gauger::profile {
namespace {

// One value for each step.
using Series = std::vector<double>;

Series scaled(Series series, double scale, double most = std::numeric_limits<double>::infinity()) {
  for (double& value : series) value = std::min(value * scale, most);
  return series;
}

class TableMaker {
 public:
  TableMaker(const std::vector<const Recording*>& nodes, Level level, Window window)
      : level_(level), steps_(steps_of(nodes, window)), all_present_(steps_.size(), true) {
    for (const Recording* recording : nodes) {
      nodes_.push_back({Excerpt(*recording, steps_), presence_of(*recording, steps_)});
      for (std::size_t step = 0; step < steps_.size(); ++step) {
        if (!nodes_.back().presence[step]) all_present_[step] = false;
      }
    }
  }

  Table make() {
    Series times;
    for (const Window& step : steps_) times.push_back(step.to);
    add("time", std::move(times));
    add_cpus();
    add_sum("memory", memory_column(level_), 1 / kGibibyte);
    for (const RateColumn& column : kDeviceRates) add_devices(column, true);
    for (const RateColumn& column : kIoRates) add_sum(column.name, column_of(level_, column.source));
    for (const RateColumn& column : kNetworkRates) add_sum(column.name, std::string(column.source));
    add_devices({"gpu_power", "power_watts"}, false);
    add_sum("pss", column_of(level_, "pss_bytes"), 1 / kGibibyte);
    add_own_columns();

    Table table{names_};
    table.cells.reserve(steps_.size() * columns_.size());
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      for (const Series& column : columns_) table.cells.push_back(column[step]);
    }
    return table;
  }

 private:
  struct Source {
    Excerpt excerpt;
    std::vector<bool> presence;
  };

  void add(std::string_view name, Series series) {
    names_.emplace_back(name);
    columns_.push_back(std::move(series));
  }

  static Series series_of(const Source& node, const std::string& column) {
    Series series = node.excerpt.by_window(column);
    for (std::size_t step = 0; step < series.size(); ++step) {
      if (!node.presence[step]) series[step] = kUnknown;
    }
    return series;
  }

  // Over the nodes that have the column, and how many they are. It is unknown where any of them is.
  std::pair<Series, double> sum_of(const std::string& column) const {
    Series sum(steps_.size(), 0);
    double count = 0;
    for (const Source& node : nodes_) {
      if (!node.excerpt.has(column)) continue;
      std::ranges::transform(sum, series_of(node, node.excerpt.own_name(level_, column)), sum.begin(), std::plus{});
      ++count;
    }
    return {std::move(sum), count};
  }

  void add_sum(std::string_view name, const std::string& column, double scale = 1) {
    auto [sum, count] = sum_of(column);
    if (count > 0) add(name, scaled(std::move(sum), scale));
  }

  // Of the parts that are known, as one device may never tell. A node's gap leaves all three unknown.
  std::array<Series, 3> mean_and_extremes(const std::vector<Series>& parts) const {
    const Series unknown(steps_.size(), kUnknown);
    std::array<Series, 3> result{unknown, unknown, unknown};
    auto& [mean, lowest, highest] = result;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      double count = 0;
      for (const Series& part : parts) {
        if (!all_present_[step] || !is_known(part[step])) continue;
        mean[step] = ++count == 1 ? part[step] : mean[step] + (part[step] - mean[step]) / count;
        lowest[step] = std::fmin(lowest[step], part[step]);
        highest[step] = std::fmax(highest[step], part[step]);
      }
    }
    return result;
  }

  // The kernel's steps can put more into a short time than all the CPUs could have done.
  Series cpu_percent(const Source& node) const {
    const Description& description = node.excerpt.description();
    const double full = cpus_in_full(description, level_);
    const double most = 100 * std::max<double>(description.system_cpus, full) / full;
    return scaled(series_of(node, column_of(level_, "cpu_seconds")), 100 / full, most);
  }

  void add_cpus() {
    Series weighted(steps_.size(), 0);
    double weight = 0;
    std::vector<Series> parts;
    std::vector<std::size_t> core_numbers;
    for (const Source& node : nodes_) {
      if (!node.excerpt.has(column_of(level_, "cpu_seconds"))) continue;
      const Series own = cpu_percent(node);
      const double cpus = cpus_in_full(node.excerpt.description(), level_);
      for (std::size_t step = 0; step < own.size(); ++step) weighted[step] += own[step] * cpus;
      weight += cpus;
      const std::size_t before = parts.size();
      if (level_ == Level::kSystem) add_cores(node, parts, core_numbers);
      if (parts.size() == before) parts.push_back(own);
    }
    if (parts.empty()) return;
    auto [mean, lowest, highest] = mean_and_extremes(parts);
    add("cpu_util_avg", parts.size() == 1 ? std::move(mean) : scaled(std::move(weighted), 1 / weight));
    add("cpu_util_min", std::move(lowest));
    add("cpu_util_max", std::move(highest));
    if (nodes_.size() > 1) return;
    const std::size_t count = core_numbers.empty() ? static_cast<std::size_t>(weight) : core_numbers.size();
    for (std::size_t index = 0; index < count; ++index) {
      if (core_numbers.empty()) {
        add(numbered("cpu_util", index), parts.front());
      } else {
        add(numbered("cpu_util", core_numbers[index]), std::move(parts[index]));
      }
    }
  }

  static void add_cores(const Source& node, std::vector<Series>& parts, std::vector<std::size_t>& numbers) {
    constexpr std::string_view kStart = "system.cpu";
    for (const Column& column : node.excerpt.description().columns) {
      if (!column.name.starts_with(kStart) || !column.name.ends_with(".cpu_seconds")) continue;
      const auto number =
          parse_number<std::size_t>(split(std::string_view(column.name).substr(kStart.size()), '.').front());
      if (!number) continue;
      parts.push_back(scaled(series_of(node, column.name), 100, 100));
      numbers.push_back(*number);
    }
  }

  // The devices are numbered on from node to node. A column that is not of the level is of the whole device.
  void add_devices(const RateColumn& column, bool is_of_level) {
    std::vector<Series> parts;
    bool is_sampled = false;
    for (const Source& node : nodes_) {
      for (std::size_t device = 0; device < node.excerpt.description().devices.size(); ++device) {
        const std::string source =
            is_of_level ? column_of(level_, device, column.source) : column_of(device, column.source);
        is_sampled |= node.excerpt.has(source);
        parts.push_back(scaled(series_of(node, source), column.scale));
      }
    }
    if (!is_sampled) return;
    const std::string name(column.name);
    auto [mean, lowest, highest] = mean_and_extremes(parts);
    add(name + "_avg", std::move(mean));
    if (is_of_level) {
      add(name + "_min", std::move(lowest));
      add(name + "_max", std::move(highest));
    }
    for (std::size_t index = 0; index < parts.size(); ++index) add(numbered(name, index), std::move(parts[index]));
  }

  void add_own_columns() {
    for (const Source& node : nodes_) {
      for (const Column& column : own_columns(node.excerpt.description())) {
        std::string name = column.name;
        if (const std::size_t dot = name.find('.'); dot != std::string::npos) name[dot] = '_';
        if (std::ranges::count(names_, name) > 0) continue;
        auto [sum, count] = sum_of(column.name);
        add(name, scaled(std::move(sum), column.kind == Column::Kind::kCounter ? 1 : 1 / count));
      }
    }
  }

  Level level_;
  std::vector<Window> steps_;
  std::vector<bool> all_present_;
  std::vector<Source> nodes_;
  std::vector<std::string> names_;
  std::vector<Series> columns_;
};

}  // namespace

Table rates_of(const Profile& profile, Level level, Window window, std::optional<std::size_t> node) {
  require_level(profile, level);
  if (node && *node >= profile.size()) {
    throw UsageError("there is no node " + std::to_string(*node) + " among " + count_of(std::ssize(profile), "node"));
  }
  std::vector<const Recording*> nodes;
  for (std::size_t index = 0; index < profile.size(); ++index) {
    // A node that never spoke would leave the others' sums unknown throughout.
    const bool takes_part = profile[index].description().levels.contains(level) && !profile[index].rows().empty();
    if (node ? index == *node : takes_part) nodes.push_back(&profile[index]);
  }
  if (nodes.empty()) nodes.push_back(&profile.front());
  return TableMaker(nodes, level, window).make();
}

}  // namespace gauger::profile
