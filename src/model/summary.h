#pragma once

#include "model/finding.h"
#include "model/timeline.h"

namespace gauger {

// The runs of one job id, user and cluster; or one run that has no job id, such as a pod.
struct JobTotal {
  // Its latest run, whose state is the job's.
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
// Without Slurm's tail, as in `CANCELLED by 1001` or `CANCELLED+`.
std::string_view bare_state(std::string_view state);

// Its one label is the user.
struct UserTotal : ReportRow {
  std::size_t jobs = 0;
  // In the previous window, if there is one to compare with.
  std::optional<DeviceTime> allocated_before;
};

// The window before the report's: as many calendar months or days, or else as long a time.
struct PreviousWindow {
  Interval window;
  Bill total;
  // If so, `total` has no cost.
  bool is_in_other_currency = false;
};

// The part of the hours held of which a figure is known, in the window and in the previous one.
struct Coverage {
  // `use`, `energy` or `cost`.
  std::string_view figure;
  double now = 0;
  double before = 0;
};

// A figure of the window and of the previous one. Either may be unknown.
struct Change {
  std::optional<double> now;
  std::optional<double> before;

  std::optional<double> difference() const;
  // 0.5 for half as much again. Nothing if there was none before.
  std::optional<double> ratio() const;
};

struct Changes {
  Change allocated_hours;
  Change used_hours;
  Change idle_hours;
  Change utilization_ratio;
  Change energy_kwh;
  Change cost;
};

// Whether anything was watched or held in its window, whatever its filters.
bool has_books(const Report& report);

// The utilisation report.
struct Summary {
  // The window, the total, the fleet, and the rows of `--by`.
  Report report;
  // Each `FIELD=VALUE` of `--where`.
  std::vector<std::string> conditions;
  // From the first second in the books to the last.
  std::optional<Interval> books;
  // Of all watched or scraped devices, free and down ones included, whatever the filters. Nothing if there were none.
  std::optional<double> cluster_utilization_ratio;
  // All of them, the largest first.
  std::vector<UserTotal> users;
  // The largest few, of `job_count`.
  std::vector<JobTotal> jobs;
  std::size_t job_count = 0;
  // The largest first.
  std::vector<StateTotal> states;
  // Nothing if the books have nothing of that time.
  std::optional<PreviousWindow> previous;
  // The largest few.
  FindingList findings;
  Timeline timeline;

  // Those with a name. Nothing if devices were held and no holder has one.
  std::optional<std::size_t> active_users() const;
  // Held on average in the part of the window that the books span.
  std::optional<double> mean_devices() const;
  std::size_t run_count() const;
  // The part of the watched devices' time that was held.
  std::optional<double> occupancy_ratio() const;
  // The sum of the states that are failures. Nothing if no state is known.
  std::optional<StateTotal> failed() const;
  // The figures that are known of such different parts of the two windows that a change would mostly show that.
  std::vector<Coverage> uneven_coverages() const;
  // Nothing is known of a window of which the books have nothing, nor of the change of an uneven figure.
  Changes changes() const;
  // The books begin or end so far within it that its figures are not those of a whole window.
  bool is_partly_booked(Interval window) const;
};

}  // namespace gauger
