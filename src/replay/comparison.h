#pragma once

#include <array>

#include "replay/simulation.h"

namespace gauger::replay {

// Percentiles are by nearest rank. With no jobs the rest means nothing.
struct Waits {
  std::int64_t jobs = 0;
  double mean = 0;
  Seconds median = 0;
  Seconds p95 = 0;
  Seconds longest = 0;
};

Waits waits_of(std::vector<Seconds> waits);

struct SizeClass {
  std::string_view name;
  Share most = 0;
};

inline constexpr auto kSizeClasses = std::to_array<SizeClass>({{"under 1", kWhole - 1},
                                                               {"1", kWhole},
                                                               {"2-4", 4 * kWhole},
                                                               {"5-8", 8 * kWhole},
                                                               {"9-32", 32 * kWhole},
                                                               {"over 32", INT64_MAX}});

// One replay.
struct Scenario {
  Way way = Way::kPodByPod;
  std::int64_t added_gpus = 0;
  Nodes nodes;
  Outcome outcome;

  Waits waits;
  std::array<Waits, kSizeClasses.size()> waits_by_size;
  std::int64_t never_fit_jobs = 0;
  DeviceTime never_fit_work = 0;
  // Nothing without a price.
  std::optional<double> lost_cost;

  // Work over the fleet's time in the makespan.
  std::optional<double> use_ratio() const;
};

struct Comparison {
  Workload workload;
  Rules rules;
  DeviceTime work = 0;
  // Jobs with a task that is no whole number of GPUs.
  std::int64_t fractional_jobs = 0;
  // Of the jobs that may be half started.
  std::int64_t jobs_of_several_pods = 0;
  // Both ways on the fleet, and then on each larger one.
  std::vector<Scenario> scenarios;
};

// The workload has a job, and the fleet a node. `progress` is told which part of it all is done.
Comparison compare(Workload workload, const Nodes& nodes, const std::vector<std::int64_t>& added_gpus,
                   const Rules& rules, const std::function<void(double)>& progress = {});

}  // namespace gauger::replay
