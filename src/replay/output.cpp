#include "replay/output.h"

#include <fmt/format.h>

#include <span>

#include "base/text.h"
#include "replay/words.h"
#include "views/figures.h"
#include "views/table.h"
#include "wire/object_writer.h"

namespace gauger::replay {
namespace {

constexpr std::size_t kSlicesPerLetter = 5;
constexpr std::size_t kTextWidth = 100;
constexpr auto kBars = std::to_array<std::string_view>({"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});

std::string grid_text(const views::Grid& grid) {
  views::Table table;
  for (const auto& [heading, is_number] : grid.columns) {
    is_number ? table.add_number_column(heading) : table.add_text_column(heading);
  }
  for (const auto& row : grid.rows) table.add_row(row);
  return grid.title + "\n" + table.render();
}

std::vector<double> means_by_letter(const views::Trace& trace) {
  std::vector<double> means(trace.slices().size() / kSlicesPerLetter);
  for (std::size_t i = 0; i < trace.slices().size(); ++i) {
    means[i / kSlicesPerLetter] += trace.slices()[i].mean / kSlicesPerLetter;
  }
  return means;
}

// A line of bars for each series, on one scale. Empty if all are 0.
std::string chart_text(const views::Chart& chart, Seconds span) {
  // Below this a mean is the rounding of a slice's edge.
  constexpr double kSlack = 1e-9;
  double top = 0;
  for (const views::Series& series : chart.series) top = std::max(top, std::ranges::max(means_by_letter(series.trace)));
  if (top == 0) return "";
  std::size_t width = 0;
  for (const views::Series& series : chart.series) width = std::max(width, series.label.size());
  std::string text =
      fmt::format("\n{}, over {} (a full bar is {} GPUs)\n", chart.title, length_of(span), views::decimal(top));
  for (const views::Series& series : chart.series) {
    text += fmt::format("{:<{}}  ", series.label, width);
    for (const double mean : means_by_letter(series.trace)) {
      text += kBars.at(static_cast<std::size_t>(std::max(std::ceil(mean / top * (kBars.size() - 1) - kSlack), 0.0)));
    }
    text += "\n";
  }
  return text;
}

std::string list_item(std::string_view sentence) {
  std::string text = "-";
  std::size_t line_start = 0;
  for (const std::string_view word : split(sentence, ' ')) {
    if (text.size() - line_start + word.size() >= kTextWidth) {
      line_start = text.size() + 1;
      text += "\n ";
    }
    text.append(" ").append(word);
  }
  return text + "\n";
}

wire::Record waits_record(const Waits& waits) {
  const auto known = [&](auto figure) { return waits.jobs == 0 ? wire::Value{} : wire::Value{figure}; };
  return {{"jobs", waits.jobs},
          {"mean_seconds", known(waits.mean)},
          {"median_seconds", known(waits.median)},
          {"p95_seconds", known(waits.p95)},
          {"longest_seconds", known(waits.longest)}};
}

wire::Record scenario_key(const Scenario& scenario) {
  return {{"way", std::string(scenario.way == Way::kGangs ? "gangs" : "pod_by_pod")},
          {"added_gpus", scenario.added_gpus}};
}

wire::Tree scenario_tree(const Scenario& scenario) {
  const Outcome& outcome = scenario.outcome;
  wire::Tree tree{scenario_key(scenario), {{"waits", waits_record(scenario.waits)}}};
  tree.members.insert(tree.members.end(),
                      {{"fleet", to_text(scenario.nodes)},
                       {"gpus", gpus_in(scenario.nodes)},
                       {"never_fit_jobs", scenario.never_fit_jobs},
                       {"never_fit_hours", in_device_hours(scenario.never_fit_work)},
                       {"work_hours", in_device_hours(outcome.work)},
                       {"lost_hours", in_device_hours(outcome.lost.amounts.allocated)},
                       {"lost_cost", wire::known(scenario.lost_cost)},
                       {"lost_unpriced_hours", in_device_hours(outcome.lost.unpriced())},
                       {"deadlocks", outcome.deadlocks},
                       {"restarted_jobs", outcome.restarted_jobs},
                       {"use_ratio", wire::known(scenario.use_ratio())},
                       {"makespan_seconds", scenario.waits.jobs == 0 ? wire::Value{} : outcome.makespan()}});
  return tree;
}

std::vector<wire::Record> size_records(const Comparison& comparison) {
  std::vector<wire::Record> records;
  for (const Scenario& scenario : comparison.scenarios) {
    for (std::size_t size = 0; size < kSizeClasses.size(); ++size) {
      if (scenario.waits_by_size.at(size).jobs == 0) continue;
      wire::Record& record = records.emplace_back(scenario_key(scenario));
      record.emplace_back("size", std::string(kSizeClasses.at(size).name));
      std::ranges::move(waits_record(scenario.waits_by_size.at(size)), std::back_inserter(record));
    }
  }
  return records;
}

}  // namespace

std::string as_text(const Comparison& comparison, const settings::Zone& zone) {
  std::string text(comparison.workload.simulated ? views::kSimulatedBanner : "");
  text += fmt::format("Replay of {}\n{}\n", jobs_and_fleet(comparison), arrivals_of(comparison, zone));
  for (const std::string& warning : warnings_of(comparison)) text += warning + "\n";
  for (const views::Grid& grid : grids_of(comparison)) text += "\n" + grid_text(grid);
  for (const views::Chart& chart : charts_of(comparison)) text += chart_text(chart, longest_makespan(comparison));
  text += "\nAssumptions\n";
  for (const std::string& assumption : assumptions_of(comparison)) text += list_item(assumption);
  return text;
}

std::string as_html(const Comparison& comparison, const settings::Zone& zone) {
  views::Page page("Replay", jobs_and_fleet(comparison), arrivals_of(comparison, zone));
  if (comparison.workload.simulated) page.add_warning(trim(views::kSimulatedBanner));
  for (const std::string& warning : warnings_of(comparison)) page.add_warning(warning);
  const auto grids = grids_of(comparison);
  page.add_grid(grids.front());
  page.add_heading("Since the first arrival");
  page.add_charts(charts_of(comparison));
  for (const views::Grid& grid : std::span(grids).subspan(1)) page.add_grid(grid);
  page.add_heading("Assumptions");
  page.add_list(assumptions_of(comparison));
  return page.html();
}

std::string as_json(const Comparison& comparison, const settings::Zone& zone) {
  const auto& [workload, rules, work, fractional_jobs, jobs_of_several_pods, scenarios] = comparison;
  const auto sizes = size_records(comparison);
  return wire::ObjectWriter()
      .members({{"simulated", workload.simulated},
                {"currency", wire::known(workload.currency)},
                {"first_arrival", zone.format(workload.jobs.front().arrival)},
                {"last_arrival", zone.format(workload.jobs.back().arrival)},
                {"jobs", std::ssize(workload.jobs)},
                {"jobs_with_submit_time", workload.with_submit_time},
                {"jobs_of_several_pods", jobs_of_several_pods},
                {"fractional_jobs", fractional_jobs},
                {"work_hours", in_device_hours(work)}})
      .texts("passed_over", workload.passed_over)
      .object("rules", {{"gpus_per_pod", std::int64_t{rules.gpus_per_pod}},
                        {"pod_gap_seconds", rules.pod_gap},
                        {"deadlock_timeout_seconds", rules.deadlock_timeout},
                        {"reserve_after_seconds", wire::known(rules.reserve_after)}})
      .trees("scenarios", scenarios.size(), [&](std::size_t i) { return scenario_tree(comparison.scenarios[i]); })
      .objects("waits_by_size", sizes.size(), [&](std::size_t i) { return sizes[i]; })
      .texts("assumptions", assumptions_of(comparison))
      .finish();
}

}  // namespace gauger::replay
