#include "gang/unit.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/text.h"

namespace gauger::gang {
namespace {

using Policy = Rules::Policy;

bool is_under_way(Stage stage) { return stage == Stage::kReleased || stage == Stage::kBound; }

bool has_started(const Cluster& cluster, const Gang& gang) {
  return std::ranges::any_of(std::views::values(gang.members), [&](const PodPointer& pod) {
    const Stage stage = cluster.stage_of(*pod);
    return is_under_way(stage) || stage == Stage::kSucceeded || (stage == Stage::kWaiting && is_pinned_for_us(*pod));
  });
}

// Whether a leader that released some of its waiting pods did not live to bind them all.
bool is_half_released(const Cluster& cluster, const std::set<std::string>& group, const Gang& gang) {
  const auto is_left = [&](const std::string& uid) {
    return gang.members.contains(uid) && cluster.stage_of(*gang.members.at(uid)) == Stage::kWaiting;
  };
  for (const std::string& id : group) {
    const Gang* mate = cluster.cache().find(id);
    if (mate == nullptr) continue;
    for (const PodPointer& pod : std::views::values(mate->members)) {
      if (is_pinned_for_us(*pod) ? is_left(pod->uid) : std::ranges::any_of(pod->released_with, is_left)) return true;
    }
  }
  return false;
}

// One gang's members, by how far they have come.
struct Muster {
  Party party;
  std::vector<Unit::Hindered> waiting;
  std::vector<PodPointer> placed;
  // How many more it takes to have its minimum.
  std::int64_t missing = 0;
};

void sort_wishes(Party& party) {
  std::ranges::sort(party.wishes, {}, [](const Wish& wish) { return std::tie(wish.pod->created, wish.pod->name); });
  std::ranges::stable_sort(party.wishes, std::greater{}, [](const Wish& wish) {
    const Resources& asked = wish.needs->requests;
    const auto amount = [&](std::string_view name) { return asked.contains(name) ? asked.find(name)->second : 0; };
    return std::tuple(devices_in(asked), amount("cpu"), amount("memory"), wish.needs->affinities.size());
  });
  party.is_uniform =
      std::ranges::all_of(party.wishes, [&](const Wish& one) { return one.needs == party.wishes[0].needs; });
}

Muster muster(Cluster& cluster, const Gang& gang, const std::set<std::string>& group) {
  const Rules rules = gang.rules.value_or(Rules{});
  Muster found{{.gang = gang.id(), .quorum_by_role = rules.min_by_role, .topology_key = rules.topology_key}};
  Party& party = found.party;
  std::int64_t done = 0;
  for (const PodPointer& pod : std::views::values(gang.members)) {
    const Stage stage = cluster.stage_of(*pod);
    if (stage == Stage::kWaiting) {
      found.waiting.push_back({gang.id(), pod, cluster.obstacle_to(*pod)});
      if (found.waiting.back().obstacle.empty()) party.wishes.push_back(cluster.wish_of(pod));
    }
    if (!is_under_way(stage) && stage != Stage::kSucceeded) continue;
    ++done;
    if (rules.policy != Policy::kOnlyWaiting && pod->membership) --party.quorum_by_role[pod->membership->role];
    if (stage == Stage::kSucceeded) continue;
    found.placed.push_back(pod);
    const Node* node = cluster.fleet().find(cluster.node_of(*pod));
    if (node != nullptr && node->labels.contains(rules.topology_key))
      party.domain = node->labels.at(rules.topology_key);
  }
  found.missing = std::max<std::int64_t>(rules.min - done, 0);
  party.quorum = rules.policy == Policy::kOnlyWaiting ? std::max<std::int64_t>(rules.min, 0) : found.missing;
  const bool is_past_quorum =
      rules.policy == Policy::kOnceSatisfied && has_started(cluster, gang) && !cluster.is_watching();
  if (is_past_quorum || (rules.policy != Policy::kOnceSatisfied && is_half_released(cluster, group, gang))) {
    party.quorum = 0;
    party.quorum_by_role.clear();
  }
  std::erase_if(party.quorum_by_role, [](const auto& role) { return role.second <= 0; });
  sort_wishes(party);
  return found;
}

bool needs_nobody(const Party& party) { return party.quorum == 0 && party.quorum_by_role.empty(); }

// Why it cannot be tried, without a subject; empty if it can.
std::string shortfall_of(const Gang& gang, const Muster& found) {
  if (!gang.rules) {
    const bool has_declared = !gang.pod_group_uid.empty() || is_declared_on_pods(gang.dialect);
    return has_declared ? "has no minimum that can be read: " + gang.problem : "waits for its PodGroup to be created";
  }
  if (!gang.rules->unsupported.empty()) return "cannot be placed by gauger: " + gang.rules->unsupported;
  const auto short_of = [&](std::int64_t have, std::int64_t needed, const std::string& kind) {
    const auto hindered = std::ranges::find_if(found.waiting, [](const auto& one) { return !one.obstacle.empty(); });
    return "has " + std::to_string(have) + " of the " + count_of(needed, kind + "pod") + " that it needs to start" +
           (hindered == found.waiting.end() ? "" : "; pod " + hindered->pod->name + " " + hindered->obstacle);
  };
  const Party& party = found.party;
  if (std::ssize(party.wishes) < party.quorum) return short_of(std::ssize(party.wishes), party.quorum, "");
  for (const auto& quorum : party.quorum_by_role) {
    const auto have = std::ranges::count_if(
        party.wishes, [&](const Wish& wish) { return wish.pod->membership.value().role == quorum.first; });
    if (have < quorum.second) return short_of(have, quorum.second, quorum.first + " ");
  }
  return "";
}

// From its waiting pods.
void describe(Unit& unit) {
  std::int64_t priority = INT32_MIN;
  unit.waiting_since = kEndOfTime;
  for (const auto& [gang, pod, obstacle] : unit.waiting) {
    priority = std::max<std::int64_t>(priority, pod->priority);
    unit.waiting_since = std::min(unit.waiting_since, pod->created);
  }
  unit.order.negated_priority = -priority;
  Seconds lifetime = 0;
  for (const Party& party : unit.parties) {
    for (const Wish& wish : party.wishes) lifetime = std::max(lifetime, wish.pod->lifetime.value_or(kEndOfTime));
  }
  if (lifetime < kEndOfTime) unit.lifetime = lifetime;
}

// Once its group has started, it waits for no other gang.
bool goes_alone(const Cluster& cluster, const Gang& gang) {
  return gang.rules && gang.rules->policy == Policy::kOnceSatisfied && is_once_satisfied(cluster, gang);
}

// Adds the gangs of a group. Returns false if one of them that is before `gang` stands for them all.
bool enlist(Unit& unit, Cluster& cluster, const Gang& gang, const std::set<std::string>& group) {
  for (const std::string& id : group) {
    const Gang* mate = cluster.cache().find(id);
    const std::string subject = group.size() == 1 ? "" : "its group waits, as " + id + " ";
    if (mate == nullptr) {
      if (unit.incomplete.empty()) unit.incomplete = subject + "does not exist";
      continue;
    }
    Muster found = muster(cluster, *mate, group);
    const std::string shortfall = shortfall_of(*mate, found);
    if (unit.incomplete.empty() && !shortfall.empty()) unit.incomplete = subject + shortfall;
    const bool is_own = mate == &gang || (!goes_alone(cluster, *mate) && cluster.cache().group_of(*mate) == group);
    if (is_own && id < gang.id()) return false;
    if (!is_own && needs_nobody(found.party)) continue;
    if (is_own) {
      std::ranges::move(found.waiting, std::back_inserter(unit.waiting));
      unit.order.created = std::min(unit.order.created, mate->created);
      if (found.missing > 0 && is_once_satisfied(cluster, *mate)) unit.order.is_unstarted = false;
    }
    const Rules rules = mate->rules.value_or(Rules{});
    unit.needs_companions = unit.needs_companions || rules.policy == Policy::kOnlyWaiting;
    if (rules.is_strict) unit.may_hold.reset();
    std::ranges::move(found.placed, std::back_inserter(unit.placed));
    unit.parties.push_back(std::move(found.party));
  }
  return true;
}

}  // namespace

bool is_once_satisfied(const Cluster& cluster, const Gang& gang) {
  if (has_started(cluster, gang)) return true;
  return gang.rules && std::ranges::any_of(gang.rules->group, [&](const std::string& id) {
           const Gang* mate = cluster.cache().find(id);
           return mate != nullptr && mate->rules && mate->rules->group == gang.rules->group &&
                  has_started(cluster, *mate);
         });
}

std::optional<Unit> unit_of(Cluster& cluster, const Gang& gang) {
  const auto group = goes_alone(cluster, gang) ? std::set{gang.id()} : cluster.cache().group_of(gang);
  Unit unit{.order = {.created = gang.created, .arrival = gang.arrival}, .name = gang.id()};
  if (gang.rules) unit.may_hold = gang.rules->wait;
  if (!enlist(unit, cluster, gang, group)) return std::nullopt;
  const auto waits_for_us = [&](const Unit::Hindered& one) { return cluster.is_watching() || is_ours(*one.pod); };
  std::erase_if(unit.waiting, std::not_fn(waits_for_us));
  if (unit.waiting.empty()) return std::nullopt;

  // Its pods go one by one, so any one of them makes a start.
  if (std::ranges::all_of(unit.parties, needs_nobody)) {
    const auto first = std::ranges::find_if(unit.parties, [](const Party& party) { return !party.wishes.empty(); });
    if (first != unit.parties.end()) first->quorum = 1;
    unit.may_hold.reset();
  }
  std::erase_if(unit.parties, [](const Party& party) { return party.wishes.empty(); });
  describe(unit);
  return unit;
}

std::optional<Unit> unit_of_loner(Cluster& cluster, const PodPointer& pod) {
  if (cluster.stage_of(*pod) != Stage::kWaiting || !is_ours(*pod) || pod->membership) return std::nullopt;
  Unit unit{.order = {.is_unstarted = !is_pinned_for_us(*pod), .created = pod->created, .arrival = UINT64_MAX},
            .name = "the pod " + pod->namespace_name + "/" + pod->name,
            .waiting = {{"", pod, cluster.obstacle_to(*pod)}}};
  if (unit.waiting.front().obstacle.empty()) unit.parties.push_back({.wishes = {cluster.wish_of(pod)}});
  describe(unit);
  return unit;
}

}  // namespace gauger::gang
