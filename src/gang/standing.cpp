#include "gang/standing.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace gauger::gang {
namespace {

using MemberState = MemberStatus::State;
using GangState = GangStatus::State;

struct Headcount {
  std::int64_t bound = 0;
  std::int64_t released = 0;
  std::int64_t waiting = 0;
  std::int64_t succeeded = 0;
  bool is_short = true;
};

Headcount count_heads(const Cluster& cluster, const Gang& gang) {
  Headcount heads;
  std::map<std::string, std::int64_t> by_role;
  for (const PodPointer& pod : std::views::values(gang.members)) {
    const Stage stage = cluster.stage_of(*pod);
    heads.bound += stage == Stage::kBound ? 1 : 0;
    heads.released += stage == Stage::kReleased ? 1 : 0;
    heads.waiting += stage == Stage::kWaiting ? 1 : 0;
    heads.succeeded += stage == Stage::kSucceeded ? 1 : 0;
    if (pod->membership && (stage == Stage::kBound || stage == Stage::kSucceeded)) ++by_role[pod->membership->role];
  }
  if (!gang.rules) return heads;
  const auto lacks = [&](const auto& role) { return by_role[role.first] < role.second; };
  heads.is_short =
      heads.bound + heads.succeeded < gang.rules->min || std::ranges::any_of(gang.rules->min_by_role, lacks);
  return heads;
}

// The first of its group that is short or missing; empty if none is.
std::string short_mate_of(const Cluster& cluster, const Gang& gang) {
  for (const std::string& id : cluster.cache().group_of(gang)) {
    const Gang* mate = cluster.cache().find(id);
    if (mate != &gang && (mate == nullptr || count_heads(cluster, *mate).is_short)) return id;
  }
  return "";
}

MemberStatus status_of_member(const Cluster& cluster, const Pod& pod, const Outcome& last) {
  MemberStatus member{.name = pod.name, .uid = pod.uid, .node = cluster.node_of(pod)};
  member.devices = devices_in(pod.needs.requests);
  member.holds_devices = !pod.node.empty() && !pod.has_ended();
  // In the order of Stage.
  constexpr std::array kStates{MemberState::kPending, MemberState::kReleased,  MemberState::kBound,
                               MemberState::kLeaving, MemberState::kSucceeded, MemberState::kFailed};
  member.state = kStates[static_cast<std::size_t>(cluster.stage_of(pod))];
  if (member.state == MemberState::kBound && pod.phase == Pod::Phase::kRunning) member.state = MemberState::kRunning;
  if (member.state != MemberState::kPending) return member;
  if (const auto held = last.held.find(pod.uid); held != last.held.end()) {
    member.state = MemberState::kHeld;
    member.node = held->second;
  } else if (!pod.gates.empty()) {
    member.state = MemberState::kGated;
  }
  return member;
}

// For one of whose pods none waits for us.
std::string reason_without_verdict(const Cluster& cluster, const Gang& gang, const Headcount& heads) {
  for (const PodPointer& pod : std::views::values(gang.members)) {
    if (cluster.stage_of(*pod) != Stage::kReleased || pod->unscheduled_reason != "Unschedulable") continue;
    return "pod " + pod->name + " is pinned to " + cluster.node_of(*pod) +
           " and not bound: " + pod->unscheduled_message;
  }
  if (!gang.rules) {
    return gang.problem.empty() ? "waits for its PodGroup to be created" : "has no minimum that can be read";
  }
  if (heads.released + heads.waiting > 0) return count_of(heads.released + heads.waiting, "pod") + " still to be bound";
  if (!heads.is_short && gang.members.empty()) return "has no pods";
  if (!heads.is_short) return "its group waits for " + short_mate_of(cluster, gang);
  return "has " + std::to_string(heads.bound + heads.succeeded) + " of its minimum of " +
         count_of(gang.rules->min, "pod") + ", and no more have been created";
}

GangState state_of(const Cluster& cluster, const Gang& gang, const Headcount& heads) {
  const std::int64_t live = heads.bound + heads.released + heads.waiting;
  if (live == 0 && !gang.members.empty()) return GangState::kEnded;
  if (!gang.rules) return GangState::kIncomplete;
  if (heads.bound == 0) return live + heads.succeeded < gang.rules->min ? GangState::kIncomplete : GangState::kWaiting;
  return heads.is_short || !short_mate_of(cluster, gang).empty() ? GangState::kPartial : GangState::kWhole;
}

}  // namespace

std::vector<GangStatus> standing_of_gangs(const Cluster& cluster, const Outcome& last) {
  std::map<std::string_view, std::string_view> reasons;
  for (const Verdict& verdict : last.verdicts) reasons.emplace(verdict.gang, verdict.reason);

  std::vector<GangStatus> all;
  for (const auto& [id, gang] : cluster.cache().gangs()) {
    const Headcount heads = count_heads(cluster, gang);
    const GangState state = state_of(cluster, gang, heads);
    if (gang.dialect == Dialect::kController && state != GangState::kPartial) continue;
    GangStatus& status =
        all.emplace_back(GangStatus{gang.namespace_name, gang.name, gang.dialect, gang.pod_group_uid, gang.created,
                                    gang.rules, is_once_satisfied(cluster, gang), state});
    for (const PodPointer& pod : std::views::values(gang.members)) {
      status.members.push_back(status_of_member(cluster, *pod, last));
      status.is_ours = status.is_ours || is_ours(*pod) || !pod->pinned_node.empty();
    }
    std::ranges::stable_sort(status.members, {}, &MemberStatus::name);
    status.problem = gang.problem;
    if (heads.waiting > 0 && reasons.contains(id)) {
      status.reason = reasons.at(id);
    } else if (state != GangState::kWhole && state != GangState::kEnded) {
      status.reason = reason_without_verdict(cluster, gang, heads);
    }
  }
  return all;
}

}  // namespace gauger::gang
