#include "replay/comparison.h"

#include <numeric>

namespace gauger::replay {
namespace {

std::size_t size_class_of(const Job& job) {
  return std::ranges::lower_bound(kSizeClasses, job.size(), {}, &SizeClass::most) - kSizeClasses.begin();
}

void sum_up(Scenario& scenario, const std::vector<Job>& jobs) {
  std::vector<Seconds> all;
  std::array<std::vector<Seconds>, kSizeClasses.size()> by_size;
  bool has_prices = false;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    has_prices = has_prices || std::ranges::any_of(jobs[i].tasks, [](auto& task) { return task.per_hour.has_value(); });
    if (const auto& wait = scenario.outcome.waits[i]) {
      all.push_back(*wait);
      by_size.at(size_class_of(jobs[i])).push_back(*wait);
    } else {
      ++scenario.never_fit_jobs;
      scenario.never_fit_work += jobs[i].work();
    }
  }
  scenario.waits = waits_of(std::move(all));
  std::ranges::transform(by_size, scenario.waits_by_size.begin(), waits_of);
  const Bill& lost = scenario.outcome.lost;
  scenario.lost_cost = has_prices && lost.amounts.allocated == 0 ? 0.0 : lost.cost();
}

}  // namespace

Waits waits_of(std::vector<Seconds> waits) {
  if (waits.empty()) return {};
  std::ranges::sort(waits);
  const auto percentile = [&](std::size_t percent) { return waits[(waits.size() * percent + 99) / 100 - 1]; };
  const auto sum = static_cast<double>(std::accumulate(waits.begin(), waits.end(), Int128{0}));
  return {std::ssize(waits), sum / static_cast<double>(waits.size()), percentile(50), percentile(95), waits.back()};
}

std::optional<double> Scenario::use_ratio() const {
  if (outcome.makespan() == 0) return std::nullopt;
  return in_device_seconds(outcome.work) / static_cast<double>(Int128{gpus_in(nodes)} * outcome.makespan());
}

Comparison compare(Workload workload, const Nodes& nodes, const std::vector<std::int64_t>& added_gpus,
                   const Rules& rules, const std::function<void(double)>& progress) {
  Comparison comparison{std::move(workload), rules};
  const std::vector<Job>& jobs = comparison.workload.jobs;
  for (const Job& job : jobs) {
    comparison.work += job.work();
    comparison.fractional_jobs +=
        std::ranges::any_of(job.tasks, [](auto& task) { return task.share % kWhole > 0; }) ? 1 : 0;
    const bool is_cut = !job.tasks.front().is_pod && job.size() > rules.gpus_per_pod * kWhole;
    comparison.jobs_of_several_pods += job.tasks.size() > 1 || is_cut ? 1 : 0;
  }

  auto& scenarios = comparison.scenarios;
  const auto add_fleet = [&](std::int64_t added) {
    for (const Way way : {Way::kPodByPod, Way::kGangs}) scenarios.push_back({way, added, with_more_gpus(nodes, added)});
  };
  add_fleet(0);
  std::ranges::for_each(added_gpus, add_fleet);
  for (std::size_t i = 0; i < scenarios.size(); ++i) {
    Scenario& scenario = scenarios[i];
    scenario.outcome = simulate(jobs, scenario.nodes, rules, scenario.way, [&](double part) {
      if (progress) progress((static_cast<double>(i) + part) / static_cast<double>(scenarios.size()));
    });
    sum_up(scenario, jobs);
  }
  return comparison;
}

}  // namespace gauger::replay
