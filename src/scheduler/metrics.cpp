#include "scheduler/metrics.h"

#include "gang/words.h"
#include "views/exposition.h"

namespace gauger::scheduler {
namespace {

using views::Metric;

constexpr Metric kLeader{"gauger_scheduler_leader", "1 while this process holds the lease."};
constexpr Metric kViewCurrent{"gauger_scheduler_view_current", "1 while its view of the cluster is good to plan on."};
constexpr Metric kGangs{"gauger_scheduler_gangs", "Gangs that are this scheduler's."};
constexpr Metric kWaitingPods{"gauger_scheduler_waiting_pods", "Its pods that wait, for room or for something else."};
constexpr Metric kPlans{"gauger_scheduler_plans_total", "Passes through the queue."};
constexpr Metric kPlanSeconds{"gauger_scheduler_plan_seconds_total", "The time that those took."};
constexpr Metric kReleases{"gauger_scheduler_releases_total", "Releases, by how they ended."};
constexpr Metric kPlaced{"gauger_scheduler_pods_placed_total", "Pods that were bound or pinned."};
constexpr Metric kRetries{"gauger_scheduler_placement_retries_total", "Tries to place a pod after a failed call."};
constexpr Metric kRefusals{"gauger_scheduler_placement_refusals_total", "Placements that the API server refused."};
constexpr Metric kWrites{"gauger_scheduler_writes_total", "Events, conditions and statuses that were written."};
constexpr Metric kWriteErrors{"gauger_scheduler_write_errors_total", "Such writes that failed or were dropped."};
constexpr Metric kLeaseErrors{"gauger_scheduler_lease_errors_total", "Failed tries to take or renew the lease."};

void add_picture(views::Exposition& page, const Picture& picture) {
  constexpr auto kStates = gang::words_for(gang::GangStatus::State{});
  std::array<double, kStates.size()> gangs{};
  for (const gang::GangStatus& gang : picture.gangs)
    gangs.at(static_cast<std::size_t>(gang.state)) += gang.is_ours ? 1 : 0;
  for (std::size_t state = 0; state < kStates.size(); ++state) {
    page.about(views::Labels().add("state", kStates[state])).add(kGangs, gangs[state]);
  }
  double for_room = 0;
  double for_other = 0;
  for (const gang::Verdict& verdict : picture.verdicts) {
    (verdict.lacks_room ? for_room : for_other) += static_cast<double>(verdict.pods.size());
  }
  page.about(views::Labels().add("cause", "room")).add(kWaitingPods, for_room);
  page.about(views::Labels().add("cause", "other")).add(kWaitingPods, for_other);
}

}  // namespace

std::string metrics_page(const Scheduler::Standing& standing, const Counts& counts) {
  views::Exposition page;
  const auto count = [&](const Metric& metric, const Counts::Count& value, std::string_view label = {},
                         std::string_view word = {}) {
    page.about(views::Labels().add(label, word)).add(metric, static_cast<double>(value));
  };
  const auto count_writes = [&](std::string_view kind, const Counts::Writes& writes) {
    count(kWrites, writes.done, "kind", kind);
    count(kWriteErrors, writes.failed, "kind", kind);
  };
  page.about({}).add(kLeader, standing.is_leading ? 1 : 0);
  if (const auto& sight = standing.sight) {
    page.about({}).add(kViewCurrent, sight->obstacle.empty() ? 1 : 0);
    if (sight->picture && sight->obstacle.empty()) add_picture(page, *sight->picture);
  }
  count(kPlans, counts.plans);
  page.about({}).add(kPlanSeconds, static_cast<double>(counts.plan_microseconds) / 1e6);
  count(kReleases, counts.releases, "result", "done");
  count(kReleases, counts.releases_called_off, "result", "called_off");
  count(kPlaced, counts.pods_bound, "way", "bound");
  count(kPlaced, counts.pods_pinned, "way", "pinned");
  count(kRetries, counts.retries);
  count(kRefusals, counts.refusals);
  count_writes("event", counts.events);
  count_writes("condition", counts.conditions);
  count_writes("pod_group", counts.pod_groups);
  count(kLeaseErrors, counts.lease_errors);
  return page.render();
}

}  // namespace gauger::scheduler
