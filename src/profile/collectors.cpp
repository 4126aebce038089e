#include "profile/collectors.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "profile/census.h"
#include "profile/device_collector.h"
#include "profile/pace.h"
#include "profile/system_collectors.h"

namespace gauger::profile {
namespace {

constexpr int kMostUsersCollectors = 64;

// How many seconds the user's collectors are waited for. No tick is at stake before the first row or at the last.
constexpr double kOpeningPatience = 5;
constexpr double kPatienceAtTheEnds = 0.5;
// The program waits at a mark, which only a counter's total is worth.
constexpr double kPatienceForGaugesAtAMark = 0.005;

void check_interval(Duration interval, Duration longest, const std::string& whose) {
  if (interval >= kShortestInterval && interval <= longest) return;
  throw UsageError(whose + " is " + format_duration(interval) + ", and must be from " +
                   format_duration(kShortestInterval) + " to " + format_duration(longest));
}

void check(const Plan& plan) {
  check_interval(plan.interval, kLongestInterval, "the interval");
  if (plan.levels.empty()) throw UsageError("there is no level to sample");
  if (std::ranges::count_if(plan.collectors, &CollectorChoice::is_users) > kMostUsersCollectors) {
    throw UsageError("there are more than " + std::to_string(kMostUsersCollectors) + " collectors of your own");
  }
  for (const CollectorChoice& choice : plan.collectors) {
    const std::string whose = "the collector " + quote(choice.name);
    if (choice.interval) check_interval(*choice.interval, kLongestCollectorInterval, "the interval of " + whose);
    if (plan.collector(choice.name) != &choice) throw UsageError(whose + " is named twice");
    if (!choice.library.empty() && !choice.python.empty())
      throw UsageError(whose + " has a library and a Python class");
    if (!choice.is_users() && std::ranges::count(kBuiltInCollectors, choice.name) == 0) {
      throw UsageError(whose + " is not one of " + join(kBuiltInCollectors, ", ") +
                       "; your own needs a library or a Python class");
    }
  }
}

std::vector<std::unique_ptr<PluginCollector>> start_users(const Plan& plan, const Plugins& plugins,
                                                          const Notify& notify) {
  std::vector<std::unique_ptr<PluginCollector>> users;
  for (const CollectorChoice& choice : plan.collectors) {
    if (!choice.is_users()) continue;
    const auto code = plugins.find(choice.name);
    users.push_back(
        std::make_unique<PluginCollector>(plan, choice, code == plugins.end() ? nullptr : code->second, notify));
  }
  return users;
}

}  // namespace

Collectors::Collectors(const Plan& plan, const Plugins& plugins, const Notify& notify) {
  check(plan);
  auto owned_census = open_census(plan, notify);
  const Census& census = *owned_census;
  seat(std::move(owned_census));
  description_.node = node_name();
  description_.sampler_pid = ::getpid();
  description_.interval = plan.interval;
  describe_system(plan, description_);

  const auto seat_if_on = [&](std::string_view name, auto open) {
    if (plan.collector(name) != nullptr) seat(paced(open(plan, notify), plan, name));
  };
  if (plan.has(Level::kSystem)) {
    seat_if_on("cpu", open_system_cpu);
    seat_if_on("memory", open_system_memory);
    seat_if_on("io", open_disks);
  }
  seat_if_on("network", open_network);

  // They open while the drivers do.
  const double deadline = monotonic_now() + kOpeningPatience;
  auto users = start_users(plan, plugins, notify);
  if (plan.collector("gpu") != nullptr) {
    if (auto devices = open_devices(plan, census, description_.slurm_job, notify)) seat(std::move(devices));
  }
  for (auto& user : users) {
    user->await_opening(deadline);
    users_.push_back(user.get());
    seat(std::move(user));
  }
}

Collectors::~Collectors() {
  for (PluginCollector* user : users_) user->close();
  const double deadline = monotonic_now() + kPatienceAtTheEnds;
  for (PluginCollector* user : users_) user->await_closing(deadline);
}

void Collectors::seat(std::unique_ptr<Collector> collector) {
  const std::size_t first = description_.columns.size();
  collector->describe(description_);
  seats_.push_back({std::move(collector), first, description_.columns.size() - first});
}

void Collectors::ask_users(const Tick& tick, double patience, double patience_for_gauges) {
  for (PluginCollector* user : users_) user->ask(tick, user->has_counters() ? patience : patience_for_gauges);
}

void Collectors::read(Occasion occasion, std::chrono::microseconds reaped_cpu, Row& row) {
  const std::size_t own_seats = seats_.size() - users_.size();
  // A first reading may be slow, and the wait for it is no part of the time between the first row and a later one.
  if (occasion == Occasion::kFirst) {
    ask_users({kUnknown, true}, kPatienceAtTheEnds, kPatienceAtTheEnds);
    for (PluginCollector* user : users_) user->await_answer();
  }

  row.time = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  row.monotonic = monotonic_now();
  row.values.assign(description_.columns.size(), kUnknown);
  const Tick tick{row.monotonic, occasion != Occasion::kTick, reaped_cpu};
  const auto read_seats = [&](std::span<const Seat> seats) {
    for (const Seat& seat : seats) {
      seat.collector->read(tick, std::span(row.values).subspan(seat.first_column, seat.column_count));
    }
  };
  // All begin at the row's time, so that none is older for another's being slow.
  double patience = std::min(kPatienceAtARow, in_seconds(description_.interval) / 2);
  if (occasion == Occasion::kMark) patience = kPatienceAtARow;
  if (occasion == Occasion::kLast) patience = kPatienceAtTheEnds;
  ask_users(tick, patience, occasion == Occasion::kMark ? kPatienceForGaugesAtAMark : patience);
  read_seats(std::span(seats_).first(own_seats));
  for (PluginCollector* user : users_) user->await_answer();
  read_seats(std::span(seats_).subspan(own_seats));
  if (occasion != Occasion::kLast) return;
  for (PluginCollector* user : users_) user->note_if_unheard();
}

}  // namespace gauger::profile
