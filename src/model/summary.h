#pragma once

#include "model/timeline.h"

namespace gauger {

// The runs of one job id, user and cluster; or one run that has no job id, such as a pod.
struct JobTotal {
  // Its latest run in the window, whose state is the job's.
  Run run;
  Bill bill;
  std::size_t runs = 0;
  // When it first held a device, which may be before the window.
  Seconds start = 0;
  // Within the window: the time in which it held any device, and the most devices that it held at once.
  Seconds duration = 0;
  double devices = 0;

  // What `gauger job` or its scheduler calls it: the alias, the job id, the pod or the run's key.
  const std::string& id() const;
  // Its name, or else its id.
  const std::string& name() const { return run.job_name.empty() ? id() : run.job_name; }
};

// The runs that ended in one state, or are in it.
struct StateTotal {
  // In capitals; empty if unknown.
  std::string state;
  Bill bill;
  std::size_t runs = 0;
};

bool is_failure(std::string_view state);

// The window before the report's: the calendar month before a month, else as long a time.
struct PreviousWindow {
  Interval window;
  Bill total;
  // Set if the books begin within it, so that it is not a whole window to compare with.
  std::optional<Seconds> books_begin;
};

// The utilisation report.
struct Summary {
  // The window, the total, the fleet, and the rows of `--by`.
  Report report;
  // Each `FIELD=VALUE` of `--where`.
  std::vector<std::string> conditions;
  // Of all watched devices, free and down ones included, whatever the filters. Nothing if no agent watched.
  std::optional<double> cluster_utilization_ratio;
  // All of them, the largest first. The one label is the user.
  std::vector<ReportRow> users;
  // The largest few, of `job_count`.
  std::vector<JobTotal> jobs;
  std::size_t job_count = 0;
  // The largest first.
  std::vector<StateTotal> states;
  // Nothing if the books have nothing of that time.
  std::optional<PreviousWindow> previous;
  Timeline timeline;
  // The window ends after the report was made.
  bool is_unfinished = false;

  // Those with a name.
  std::size_t active_users() const;
  std::size_t run_count() const;
  // The sum of the states that are failures. Nothing if no state is known.
  std::optional<StateTotal> failed() const;
};

}  // namespace gauger
