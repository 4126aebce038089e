#include "views/profile_html.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "profile/rates.h"
#include "views/chart.h"
#include "views/figures.h"

namespace gauger::views {
namespace {

using profile::Plot;
using profile::PlotLine;

// Of one chart.
constexpr std::size_t kMostLines = 64;

// The rates of all nodes or of one, as charts draw them.
class Plotter {
 public:
  Plotter(const ProfiledRun& run, const profile::Profile& recorded, std::optional<std::size_t> node = {})
      : start_(run.window.from),
        across_(elapsed_axis(run.window.to - run.window.from)),
        rates_(profile::rates_of(recorded, run.summary.level, run.window, node)) {
    // A node's sampler may have begun late.
    if (node && !recorded[*node].rows().empty()) {
      first_place_ = across_.place_of(recorded[*node].rows().front().monotonic - start_);
    }
  }

  const std::vector<std::string>& columns() const { return rates_.columns; }
  bool empty() const { return rates_.cells.empty(); }

  Chart empty_chart(const Plot& plot) const { return {plot.title, plot.label, across_, plot.limits}; }

  // Of `plot.lines[line]`. The band of a summary is in its middle line's.
  Trace trace_of(const Plot& plot, std::size_t line) const {
    const std::size_t spread = plot.type == Plot::Type::kSummary ? 1 : 0;
    const std::size_t time = index_of("time");
    const std::size_t mean = index_of(plot.lines[line].column);
    const std::size_t lowest = index_of(plot.lines[line - spread].column);
    const std::size_t highest = index_of(plot.lines[line + spread].column);
    const std::size_t width = columns().size();
    Trace trace;
    double from = first_place_;
    for (std::size_t row = 0; row < rates_.cells.size(); row += width) {
      const auto value = [&](std::size_t column) {
        return column < width ? rates_.cells[row + column] * plot.scale : profile::kUnknown;
      };
      // A row stands for the time since the one before.
      const double to = across_.place_of(rates_.cells[row + time] - start_);
      trace.add(std::exchange(from, to), to, value(mean), value(lowest), value(highest));
    }
    return trace;
  }

 private:
  std::size_t index_of(const std::string& name) const { return std::ranges::find(columns(), name) - columns().begin(); }

  double start_;
  Axis across_;
  profile::Table rates_;
  double first_place_ = 0;
};

std::vector<Plot> plots_to_show(const profile::Settings& settings, const profile::Description& description,
                                const Plotter& all) {
  const profile::PlotChoice choice = plots_for(settings, description, all.columns());
  std::vector<Plot> plots;
  for (const std::string& subset : choice.default_subsets) {
    std::ranges::copy_if(choice.plots, std::back_inserter(plots),
                         [&](const Plot& plot) { return plot.subset == subset; });
  }
  return plots;
}

std::string first_of(std::size_t count) {
  return count > kMostLines ? fmt::format(", the first {} of {}", kMostLines, count) : "";
}

Chart chart_of(const Plot& plot, const Plotter& all) {
  Chart chart = all.empty_chart(plot);
  chart.is_filled = plot.type == Plot::Type::kSingle;
  chart.title += first_of(plot.lines.size());
  for (std::size_t index = 0; index < std::min(plot.lines.size(), kMostLines); ++index) {
    const PlotLine& line = plot.lines[index];
    if (plot.type == Plot::Type::kSummary && index != 1) continue;
    chart.series.push_back({line.label, line.color, line.width, all.trace_of(plot, index)});
  }
  return chart;
}

// Those of the plots that have one line, with a line for each node in its place.
std::vector<Chart> charts_by_node(std::vector<Plot> plots, const Plotter& all, const ProfiledRun& run,
                                  const profile::Profile& recorded) {
  std::erase_if(plots, [](const Plot& plot) { return plot.type != Plot::Type::kSummary && plot.lines.size() > 1; });
  std::vector<Chart> charts;
  std::ranges::transform(plots, std::back_inserter(charts), [&](const Plot& plot) { return all.empty_chart(plot); });
  for (std::size_t node = 0; node < std::min(recorded.size(), kMostLines); ++node) {
    const Plotter one(run, recorded, node);
    for (std::size_t index = 0; index < plots.size(); ++index) {
      const Trace trace = one.trace_of(plots[index], plots[index].lines.size() / 2);
      charts[index].series.push_back({.label = recorded[node].description().node, .trace = trace});
    }
  }
  return charts;
}

void add_plots(Page& page, const ProfiledRun& run, const profile::Profile& recorded,
               const profile::Settings& settings) {
  const Plotter all(run, recorded);
  const std::vector<Plot> plots = plots_to_show(settings, recorded.front().description(), all);
  if (plots.empty() || all.empty()) return;
  std::vector<Chart> charts;
  std::ranges::transform(plots, std::back_inserter(charts), [&](const Plot& plot) { return chart_of(plot, all); });
  page.add_heading(recorded.size() > 1 ? "All nodes over time" : "Over time");
  page.add_remark(
      "A line is the mean, and its band the range over time, cores or devices. Grey stretches have no data.");
  page.add_charts(charts);
  if (recorded.size() == 1) return;
  page.add_heading("Each node over time" + first_of(recorded.size()));
  page.add_charts(charts_by_node(plots, all, run, recorded));
}

}  // namespace

std::string profile_html(const ProfiledRun& run, const profile::Profile& recorded, const profile::Settings& settings) {
  const profile::Summary& summary = run.summary;
  const profile::Description& home = recorded.front().description();
  const std::string job = home.slurm_job.empty() ? "" : " in job " + home.slurm_job;
  Page page("gauger profile", run.program,
            fmt::format("Started {:%Y-%m-%d %H:%M:%S %Z} on {}{}, and {}.", fmt::localtime(to_seconds(run.start)),
                        home.node, job, outcome_of(run)));
  if (summary.simulated) page.add_warning(trim(kSimulatedBanner));
  page.add_facts(facts_of(summary));
  page.add_heading("Verdicts");
  for (const auto& [tag, evidence, advice] : summary.verdicts) page.add_finding(tag, evidence, advice);
  if (summary.verdicts.empty()) page.add_remark("Nothing stands out.");
  if (!summary.notes.empty()) {
    page.add_heading("Notes");
    page.add_list(summary.notes);
  }
  for (const Grid& grid : grids_of(summary)) page.add_grid(grid);
  add_plots(page, run, recorded, settings);
  return page.html();
}

}  // namespace gauger::views
