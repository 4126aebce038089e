#include "model/summary.h"

#include "base/text.h"

namespace gauger {

const std::string& JobTotal::id() const {
  for (const std::string* name : {&run.job_alias, &run.owner.job, &run.owner.pod}) {
    if (!name->empty()) return *name;
  }
  return run.key;
}

bool is_failure(std::string_view state) {
  // Slurm's, and then those of Kubernetes and OpenPAI. What was cancelled or preempted did not fail.
  constexpr auto kFailures = std::to_array<std::string_view>(
      {"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "ERROR", "OOMKILLED"});
  return std::ranges::count(kFailures, to_upper(state)) > 0;
}

std::optional<double> Change::difference() const {
  return now && before ? std::optional(*now - *before) : std::nullopt;
}

std::optional<double> Change::ratio() const {
  return now && before > 0 ? std::optional(*now / *before - 1) : std::nullopt;
}

bool has_books(const Report& report) {
  const Fleet& fleet = report.fleet;
  return fleet.capacity.amounts.allocated + fleet.allocated + fleet.unwatched + fleet.scraped.amounts.allocated > 0;
}

std::size_t Summary::active_users() const {
  return std::ranges::count_if(users, [](const ReportRow& user) { return !user.labels.front().empty(); });
}

std::size_t Summary::run_count() const {
  std::size_t count = 0;
  for (const StateTotal& state : states) count += state.runs;
  return count;
}

std::optional<double> Summary::occupancy_ratio() const {
  const DeviceTime capacity = report.fleet.capacity.amounts.allocated;
  if (capacity == 0) return std::nullopt;
  return static_cast<double>(report.fleet.allocated) / static_cast<double>(capacity);
}

std::optional<StateTotal> Summary::failed() const {
  if (std::ranges::all_of(states, &std::string::empty, &StateTotal::state)) return std::nullopt;
  StateTotal sum;
  for (const StateTotal& state : states) {
    if (!is_failure(state.state)) continue;
    sum.bill += state.bill;
    sum.runs += state.runs;
  }
  return sum;
}

Changes Summary::changes() const {
  const auto change_in = [&](const auto& figure_of) {
    Change change;
    if (has_books(report)) change.now = figure_of(report.total);
    if (previous) change.before = figure_of(previous->total);
    return change;
  };
  const auto if_measured = [](const Bill& bill, DeviceTime time) {
    return bill.amounts.measured() > 0 ? std::optional(in_device_hours(time)) : std::nullopt;
  };
  return {change_in([](const Bill& bill) { return in_device_hours(bill.amounts.allocated); }),
          change_in([&](const Bill& bill) { return if_measured(bill, bill.amounts.used); }),
          change_in([&](const Bill& bill) { return if_measured(bill, bill.amounts.idle()); }),
          change_in([](const Bill& bill) { return bill.utilization_ratio(); }),
          change_in([](const Bill& bill) { return bill.energy_kwh(); }),
          change_in([](const Bill& bill) { return bill.cost(); })};
}

bool Summary::is_partly_booked(Interval window) const {
  // An agent's last minute, or the wait for a dump's first job, is no news.
  constexpr double kNearlyAll = 0.95;
  const Seconds booked = window.within(books.value_or(Interval{})).length();
  return static_cast<double>(booked) < kNearlyAll * static_cast<double>(window.length());
}

}  // namespace gauger
