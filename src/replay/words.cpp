#include "replay/words.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"

namespace gauger::replay {
namespace {

using Cell = std::function<std::string(const Scenario&)>;

std::string grouped(std::int64_t count) { return std::string(split(count_of(count, ""), ' ').front()); }

std::string label_of(const Scenario& scenario) {
  const std::string way = scenario.way == Way::kGangs ? "Gangs" : "Pod by pod";
  return scenario.added_gpus == 0 ? way : way + " +" + grouped(scenario.added_gpus);
}

views::Grid empty_grid(const Comparison& comparison, std::string title, std::string corner) {
  views::Grid grid{std::move(title), {{std::move(corner)}}};
  for (const Scenario& scenario : comparison.scenarios) grid.columns.push_back({label_of(scenario), true});
  return grid;
}

void add_row(views::Grid& grid, const Comparison& comparison, const std::string& name, const Cell& cell) {
  auto& row = grid.rows.emplace_back(1, name);
  std::ranges::transform(comparison.scenarios, std::back_inserter(row), cell);
}

std::string wait_text(const Waits& waits, auto figure) {
  const auto seconds = static_cast<double>(waits.*figure);
  if (waits.jobs == 0) return std::string(views::kUnknown);
  return seconds > 0 && seconds < 1 ? "<1s" : length_of(std::llround(seconds));
}

views::Grid main_grid(const Comparison& comparison) {
  views::Grid grid = empty_grid(comparison, "Pod by pod and as gangs", "");
  const auto add = [&](const std::string& name, const Cell& cell) { add_row(grid, comparison, name, cell); };
  const auto any = [&](const auto& holds) { return std::ranges::any_of(comparison.scenarios, holds); };
  add("GPUs", [](auto& one) { return grouped(gpus_in(one.nodes)); });
  add("Jobs run", [](auto& one) { return grouped(one.waits.jobs); });
  add("Jobs that never fit", [](auto& one) { return grouped(one.never_fit_jobs); });
  add("Mean wait", [](auto& one) { return wait_text(one.waits, &Waits::mean); });
  add("Median wait", [](auto& one) { return wait_text(one.waits, &Waits::median); });
  add("95th percentile", [](auto& one) { return wait_text(one.waits, &Waits::p95); });
  add("Longest wait", [](auto& one) { return wait_text(one.waits, &Waits::longest); });
  add("GPU-hours of work", [](auto& one) { return views::hours(one.outcome.work); });
  add("GPU-hours lost half started", [](auto& one) { return views::hours(one.outcome.lost.amounts.allocated); });
  if (any([](auto& one) { return one.lost_cost.has_value(); })) {
    const std::string& currency = comparison.workload.currency;
    add(currency.empty() ? "Their cost" : "Their cost in " + currency,
        [](auto& one) { return views::decimal(one.lost_cost); });
    if (any([](auto& one) { return one.outcome.lost.unpriced() > 0; })) {
      add("Lost hours with no price", [](auto& one) { return views::hours(one.outcome.lost.unpriced()); });
    }
  }
  add("Deadlocks", [](auto& one) { return grouped(one.outcome.deadlocks); });
  add("Jobs restarted for them", [](auto& one) { return grouped(one.outcome.restarted_jobs); });
  add("Use of the fleet", [](auto& one) { return views::percent(one.use_ratio()); });
  add("Makespan", [](const Scenario& one) {
    return one.waits.jobs == 0 ? std::string(views::kUnknown) : length_of(one.outcome.makespan());
  });
  return grid;
}

views::Grid size_grid(const Comparison& comparison, std::string title, auto figure) {
  views::Grid grid = empty_grid(comparison, std::move(title), "GPUs a job");
  for (std::size_t size = 0; size < kSizeClasses.size(); ++size) {
    std::int64_t jobs = 0;
    for (const Scenario& one : comparison.scenarios) jobs = std::max(jobs, one.waits_by_size.at(size).jobs);
    if (jobs == 0) continue;
    add_row(grid, comparison, fmt::format("{} ({})", kSizeClasses.at(size).name, count_of(jobs, "job")),
            [&](const Scenario& one) { return wait_text(one.waits_by_size.at(size), figure); });
  }
  return grid;
}

views::Chart chart_of(const Comparison& comparison, std::string title, Share Step::* figure) {
  const auto span = static_cast<double>(std::max<Seconds>(longest_makespan(comparison), 1));
  views::Chart chart{std::move(title), "GPUs", views::elapsed_axis(span)};
  for (const Scenario& scenario : comparison.scenarios) {
    views::Trace& trace = chart.series.emplace_back(views::Series{.label = label_of(scenario)}).trace;
    Step last;
    const auto draw_until = [&](double time) {
      const double gpus = share_to_ratio(last.*figure);
      trace.add(static_cast<double>(last.time) / span, time / span, gpus, gpus, gpus);
    };
    for (const Step& step : scenario.outcome.steps) {
      draw_until(static_cast<double>(step.time));
      last = step;
    }
    draw_until(span);
  }
  return chart;
}

}  // namespace

std::string length_of(Seconds seconds) { return format_duration(std::chrono::seconds{seconds}); }

std::string jobs_and_fleet(const Comparison& comparison) {
  const Nodes& nodes = comparison.scenarios.front().nodes;
  return fmt::format("{} on {} ({})", count_of(std::ssize(comparison.workload.jobs), "job"),
                     count_of(gpus_in(nodes), "GPU"), to_text(nodes));
}

std::string arrivals_of(const Comparison& comparison, const settings::Zone& zone) {
  const std::vector<Job>& jobs = comparison.workload.jobs;
  return fmt::format("{} GPU-hours of work, arriving from {} to {}", views::hours(comparison.work),
                     zone.format_local(jobs.front().arrival), zone.format_local(jobs.back().arrival));
}

std::vector<std::string> warnings_of(const Comparison& comparison) {
  std::vector<std::string> warnings;
  if (const Scenario& base = comparison.scenarios.front(); base.never_fit_jobs > 0) {
    warnings.push_back(fmt::format("Left out: {} with {} GPU-hours that would not fit even the empty fleet.",
                                   count_of(base.never_fit_jobs, "job"), views::hours(base.never_fit_work)));
    if (std::ranges::any_of(comparison.scenarios, [&](auto& one) { return one.waits.jobs != base.waits.jobs; })) {
      warnings.emplace_back("A larger fleet runs some of them, so its columns are of more work.");
    }
  }
  if (const auto& rest = comparison.workload.passed_over; !rest.empty()) {
    warnings.push_back("Not replayed: " + join(rest, ", ") + ".");
  }
  return warnings;
}

std::vector<std::string> assumptions_of(const Comparison& comparison) {
  const Rules& rules = comparison.rules;
  const Workload& workload = comparison.workload;
  std::vector<std::string> all{
      fmt::format("A job arrives at its submit time, or else at its recorded start; {} of {} had a submit time.",
                  grouped(workload.with_submit_time), grouped(std::ssize(workload.jobs))),
      "Once whole, it runs for as long as it held its GPUs, less any gang wait. The scheduler does not know how long.",
      fmt::format("Runs are cut into pods of {} and a rest; recorded pods and gangs stay as they were. That gives {} "
                  "more than one pod.",
                  count_of(rules.gpus_per_pod, "GPU"), count_of(comparison.jobs_of_several_pods, "job")),
      "All GPUs are alike and never fail. CPUs, memory, topology, quotas and priorities play no part.",
      "The oldest goes first, onto the fullest node that fits; a younger one may pass it, but none is preempted.",
      fmt::format("Pod by pod, each pod of a job stands {} behind the one before it in the queue, so jobs that arrive "
                  "close together interleave. No room is reserved.",
                  length_of(rules.pod_gap)),
      fmt::format("A deadlock is when no half-started job could start even if all running work ended. After {} the "
                  "youngest are sent to the back of the queue, until one could.",
                  length_of(rules.deadlock_timeout)),
      rules.reserve_after
          ? fmt::format("As gangs, a job gets all its nodes or none, and room is reserved for the oldest once it has "
                        "waited {}. Reserved GPUs are idle, but nobody holds them, so they do not count as lost.",
                        length_of(*rules.reserve_after))
          : "As gangs, a job gets all its nodes or none, and no room is reserved."};
  if (comparison.fractional_jobs > 0) {
    all.push_back(
        fmt::format("{} held no whole number of GPUs. Fractions are pooled over a node's GPUs, and a pod of "
                    "more than one GPU takes whole ones.",
                    count_of(comparison.fractional_jobs, "job")));
  }
  if (comparison.scenarios.back().added_gpus > 0) {
    all.push_back(fmt::format("Added GPUs come in nodes of {}, and one smaller node for any rest.",
                              usual_size(comparison.scenarios.front().nodes)));
  }
  return all;
}

std::vector<views::Grid> grids_of(const Comparison& comparison) {
  std::vector<views::Grid> grids{main_grid(comparison)};
  if (views::Grid means = size_grid(comparison, "Mean wait by size", &Waits::mean); means.rows.size() > 1) {
    grids.push_back(std::move(means));
    grids.push_back(size_grid(comparison, "95th percentile by size", &Waits::p95));
  }
  return grids;
}

std::vector<views::Chart> charts_of(const Comparison& comparison) {
  return {chart_of(comparison, "Asked for by waiting jobs", &Step::waiting),
          chart_of(comparison, "Held by half-started jobs", &Step::half_started),
          chart_of(comparison, "At work", &Step::working)};
}

Seconds longest_makespan(const Comparison& comparison) {
  Seconds longest = 0;
  for (const Scenario& scenario : comparison.scenarios) longest = std::max(longest, scenario.outcome.makespan());
  return longest;
}

}  // namespace gauger::replay
