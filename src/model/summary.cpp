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

std::string_view bare_state(std::string_view state) {
  state = state.substr(0, to_upper(state).find(" BY "));
  if (state.size() > 1 && state.ends_with('+')) state.remove_suffix(1);
  return state;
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

std::optional<std::size_t> Summary::active_users() const {
  const auto named = std::ranges::count_if(users, [](const ReportRow& user) { return !user.labels.front().empty(); });
  if (named == 0 && !users.empty()) return std::nullopt;
  return static_cast<std::size_t>(named);
}

std::optional<double> Summary::mean_devices() const {
  if (!report.window || !books) return std::nullopt;
  const Interval booked = report.window->within(*books);
  if (booked.empty()) return std::nullopt;
  return in_device_seconds(report.total.amounts.allocated) / static_cast<double>(booked.length());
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

std::vector<Coverage> Summary::uneven_coverages() const {
  // A ratio, as a figure known of 1% of the hours and then of 2% doubles with no other change.
  constexpr double kMostRatio = 1.05;
  std::vector<Coverage> uneven;
  if (!previous || previous->total.amounts.allocated == 0 || report.total.amounts.allocated == 0) return uneven;
  const auto compare = [&](std::string_view figure, const auto& known_of) {
    const auto part_of = [&](const Bill& bill) {
      return static_cast<double>(known_of(bill)) / static_cast<double>(bill.amounts.allocated);
    };
    const double now = part_of(report.total);
    const double before = part_of(previous->total);
    if (std::max(now, before) > kMostRatio * std::min(now, before)) uneven.push_back({figure, now, before});
  };
  compare("use", [](const Bill& bill) { return bill.amounts.measured(); });
  compare("energy", [](const Bill& bill) { return bill.amounts.metered; });
  if (!previous->is_in_other_currency) compare("cost", [](const Bill& bill) { return bill.priced; });
  return uneven;
}

Changes Summary::changes() const {
  const auto uneven = uneven_coverages();
  const auto if_even = [&](std::string_view figure, const Change& change) {
    return std::ranges::count(uneven, figure, &Coverage::figure) == 0 ? change : Change{change.now};
  };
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
          if_even("use", change_in([&](const Bill& bill) { return if_measured(bill, bill.amounts.used); })),
          if_even("use", change_in([&](const Bill& bill) { return if_measured(bill, bill.amounts.idle()); })),
          change_in([](const Bill& bill) { return bill.utilization_ratio(); }),
          if_even("energy", change_in([](const Bill& bill) { return bill.energy_kwh(); })),
          if_even("cost", change_in([](const Bill& bill) { return bill.cost(); }))};
}

bool Summary::is_partly_booked(Interval window) const {
  // An agent's last minute, or the wait for a dump's first job, is no news.
  constexpr double kNearlyAll = 0.95;
  const Seconds booked = window.within(books.value_or(Interval{})).length();
  return static_cast<double>(booked) < kNearlyAll * static_cast<double>(window.length());
}

}  // namespace gauger
