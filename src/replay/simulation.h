#pragma once

#include <functional>

#include "model/report.h"
#include "replay/jobs.h"
#include "replay/nodes.h"

namespace gauger::replay {

enum class Way { kPodByPod, kGangs };

struct Rules {
  int gpus_per_pod = 8;
  // Pod by pod: each pod of a job stands so far behind the one before it in the queue.
  Seconds pod_gap = 1;
  // Pod by pod: how long a deadlock lasts. Above 0.
  Seconds deadlock_timeout = 10 * kMinute;
  // As gangs. Nothing for never.
  std::optional<Seconds> reserve_after = 10 * kMinute;
};

// It holds until the next.
struct Step {
  // Since the first arrival.
  Seconds time = 0;
  Share working = 0;
  // Held by jobs that lack some of their pods.
  Share half_started = 0;
  // The whole size of the jobs that have not started.
  Share waiting = 0;
};

struct Outcome {
  // For each job, until all its pods had nodes. Nothing for one that would not fit the empty fleet, and was left out.
  std::vector<std::optional<Seconds>> waits;
  DeviceTime work = 0;
  // What jobs held while they were half started.
  Bill lost;
  std::int64_t deadlocks = 0;
  // Jobs that were sent to the back of the queue to break one, once or more.
  std::int64_t restarted_jobs = 0;
  std::vector<Step> steps;

  // From the first arrival to the last end.
  Seconds makespan() const { return steps.empty() ? 0 : steps.back().time; }
};

// `jobs` are in order of arrival. `progress` is told now and then which part of them has started. Throws UsageError
// past the limits on pods.
Outcome simulate(const std::vector<Job>& jobs, const Nodes& nodes, const Rules& rules, Way way,
                 const std::function<void(double)>& progress = {});

}  // namespace gauger::replay
