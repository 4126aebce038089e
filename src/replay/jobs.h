#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/amounts.h"
#include "model/prices.h"

// The work that is replayed.
namespace gauger::replay {

// One run of the books.
struct Task {
  // Above 0, as is `length`.
  Share share = 0;
  Seconds length = 0;
  // It was a pod, so it is not cut into smaller ones.
  bool is_pod = false;
  std::optional<Money> per_hour;
};

// None of its tasks makes progress until all have their GPUs.
struct Job {
  Seconds arrival = 0;
  std::vector<Task> tasks;

  Share size() const {
    Share sum = 0;
    for (const Task& task : tasks) sum += task.share;
    return sum;
  }
  DeviceTime work() const {
    DeviceTime sum = 0;
    for (const Task& task : tasks) sum += DeviceTime{task.share} * task.length;
    return sum;
  }
};

struct Workload {
  // In order of arrival.
  std::vector<Job> jobs;
  // The others arrive when they started.
  std::int64_t with_submit_time = 0;
  // Ready to print: "35 jobs that never started".
  std::vector<std::string> passed_over;
  std::string currency;
  bool simulated = false;
};

}  // namespace gauger::replay
