#include <set>

#include "base/text.h"
#include "profile/settings.h"

namespace gauger::profile {
namespace {

std::vector<PlotLine> numbered_lines(const std::string& prefix, const std::vector<std::string>& columns) {
  const std::string noun = prefix.starts_with("cpu_") ? "CPU " : prefix.starts_with("gpu_") ? "GPU " : "";
  std::vector<PlotLine> lines;
  for (const std::string& column : columns) {
    if (!column.starts_with(prefix)) continue;
    const std::string number = column.substr(prefix.size());
    if (parse_number<unsigned>(number)) lines.push_back({column, noun + number});
  }
  return lines;
}

Plot plot_of_column(const Column& column, const std::string& collector) {
  const std::string own_name = column.name.substr(collector.size() + 1);
  const std::string key = collector + "_" + own_name;
  const std::string rate = column.unit.empty() ? "per second" : column.unit + "/s";
  return {.key = key,
          .subset = collector,
          .title = collector + ": " + own_name,
          .label = column.kind == Column::Kind::kCounter ? rate : column.unit,
          .lines = {{key, own_name}}};
}

}  // namespace

PlotChoice plots_for(const Settings& settings, const Description& description,
                     const std::vector<std::string>& columns) {
  const std::set<std::string> present(columns.begin(), columns.end());
  std::set<std::string> drawn;
  PlotChoice choice{.default_subsets = settings.default_subsets};
  for (Plot plot : settings.plots) {
    if (plot.type == Plot::Type::kMulti) plot.lines = numbered_lines(plot.prefix, columns);
    const auto absent = std::erase_if(plot.lines, [&](const PlotLine& line) { return !present.contains(line.column); });
    if (absent > 0 && plot.type == Plot::Type::kSummary) plot.type = Plot::Type::kComposite;
    for (const PlotLine& line : plot.lines) drawn.insert(line.column);
    if (!plot.lines.empty()) choice.plots.push_back(std::move(plot));
  }
  for (const std::string& collector : description.own_collectors) {
    for (const Column& column : description.columns) {
      if (!column.name.starts_with(collector + ".")) continue;
      Plot plot = plot_of_column(column, collector);
      if (!present.contains(plot.key) || drawn.contains(plot.key)) continue;
      choice.plots.push_back(std::move(plot));
      if (std::ranges::count(choice.default_subsets, collector) == 0) choice.default_subsets.push_back(collector);
    }
  }
  std::erase_if(choice.default_subsets, [&](const std::string& subset) {
    return std::ranges::count(choice.plots, subset, &Plot::subset) == 0;
  });
  return choice;
}

}  // namespace gauger::profile
