#include "gang/cache.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gauger::gang {
namespace {

// The oldest first.
std::vector<const Pod*> by_age(const Gang& gang) {
  std::vector<const Pod*> pods;
  pods.reserve(gang.members.size());
  for (const PodPointer& pod : std::views::values(gang.members)) pods.push_back(pod.get());
  std::ranges::sort(pods, {}, [](const Pod* pod) { return std::tie(pod->created, pod->name, pod->uid); });
  return pods;
}

// All of a controller's pods are wanted.
Rules rules_of_controller(const std::vector<const Pod*>& pods) {
  const auto wanted = std::ranges::count_if(pods, [](const Pod* pod) {
    return pod->phase == Pod::Phase::kSucceeded || (!pod->has_ended() && !pod->is_being_deleted);
  });
  return {.min = wanted, .total = wanted, .policy = Rules::Policy::kWaitingAndRunning};
}

}  // namespace

std::string Cache::gang_of(const Pod& pod) const {
  if (pod.membership) return pod.namespace_name + "/" + pod.membership->gang;
  const bool is_grouped =
      groups_by_controller_ && !pod.controller.empty() && !pod.is_permanent() && devices_in(pod.needs.requests) > 0;
  return is_grouped ? pod.namespace_name + "/" + pod.controller : "";
}

void Cache::add(const PodPointer& pod) {
  if (gang_of(*pod).empty()) return;
  reach(pod->namespace_name, pod->membership ? pod->membership->gang : pod->controller).members[pod->uid] = pod;
}

void Cache::remove(const Pod& pod) {
  const auto gang = gangs_.find(gang_of(pod));
  if (gang != gangs_.end() && gang->second.members.erase(pod.uid) > 0) touch(gang->first);
}

void Cache::set(PodGroup group) {
  const std::string id = group.namespace_name + "/" + group.name;
  auto& known = pod_groups_[id];
  if (known.contains(group.dialect) && known.at(group.dialect) == group) return;
  reach(group.namespace_name, group.name);
  const Dialect dialect = group.dialect;
  known[dialect] = std::move(group);
  touch_users_of(id);
}

void Cache::remove_pod_group(Dialect dialect, const std::string& namespace_name, const std::string& name) {
  const auto known = pod_groups_.find(namespace_name + "/" + name);
  if (known == pod_groups_.end() || known->second.erase(dialect) == 0) return;
  touch_users_of(known->first);
  if (known->second.empty()) pod_groups_.erase(known);
}

std::set<std::string> Cache::settle() {
  for (const std::string& id : changed_) {
    const auto gang = gangs_.find(id);
    if (gang == gangs_.end()) continue;
    if (gang->second.members.empty() && !pod_groups_.contains(id)) {
      gangs_.erase(gang);
    } else {
      derive(gang->second);
    }
  }
  return std::exchange(changed_, {});
}

const Gang* Cache::find(const std::string& id) const {
  const auto gang = gangs_.find(id);
  return gang == gangs_.end() ? nullptr : &gang->second;
}

std::set<std::string> Cache::group_of(const Gang& gang) const {
  std::set<std::string> group{gang.id()};
  for (std::vector<const Gang*> unread{&gang}; !unread.empty();) {
    const Gang* next = unread.back();
    unread.pop_back();
    if (next == nullptr || !next->rules) continue;
    for (const std::string& id : next->rules->group) {
      if (group.insert(id).second) unread.push_back(find(id));
    }
  }
  return group;
}

Gang& Cache::reach(const std::string& namespace_name, const std::string& name) {
  const auto [gang, is_new] = gangs_.try_emplace(namespace_name + "/" + name);
  if (is_new) gang->second = {.namespace_name = namespace_name, .name = name, .arrival = ++arrivals_};
  touch(gang->first);
  return gang->second;
}

// The replicas of a Workload's group have its name, a dot and their key.
void Cache::touch_users_of(const std::string& definition) {
  touch(definition);
  const std::string prefix = definition + ".";
  for (auto gang = gangs_.lower_bound(prefix); gang != gangs_.end() && gang->first.starts_with(prefix); ++gang) {
    touch(gang->first);
  }
}

const PodGroup* Cache::definition_of(const Gang& gang, const Pod* eldest) const {
  const Membership* member = eldest != nullptr ? &eldest->membership.value() : nullptr;
  const bool is_replica = member != nullptr && !member->definition.empty();
  const auto known = pod_groups_.find(gang.namespace_name + "/" + (is_replica ? member->definition : gang.name));
  if (known == pod_groups_.end()) return nullptr;
  if (member == nullptr || is_declared_on_pods(member->dialect)) return &known->second.begin()->second;
  const auto own = known->second.find(member->dialect);
  return own == known->second.end() ? nullptr : &own->second;
}

void Cache::derive(Gang& gang) const {
  const auto pods = by_age(gang);
  const Pod* eldest = pods.empty() ? nullptr : pods.front();
  gang.created = eldest != nullptr ? eldest->created : 0;
  gang.pod_group_uid.clear();
  gang.problem.clear();
  gang.rules.reset();
  if (std::ranges::any_of(pods, [](const Pod* pod) { return !pod->membership; })) {
    gang.dialect = Dialect::kController;
    gang.rules = rules_of_controller(pods);
  } else if (const PodGroup* group = definition_of(gang, eldest)) {
    gang.dialect = group->dialect;
    gang.pod_group_uid = group->uid;
    gang.created = group->created;
    gang.rules = group->rules;
    gang.problem = group->problem;
  } else if (eldest != nullptr) {
    gang.dialect = eldest->membership.value().dialect;
  }

  for (const Pod* pod : pods) {
    if (!pod->membership) continue;
    if (!gang.rules && gang.pod_group_uid.empty()) gang.rules = pod->membership->rules;
    if (gang.rules && gang.rules->topology_key.empty()) gang.rules->topology_key = pod->membership->topology_key;
    const bool is_overruled = !gang.pod_group_uid.empty() && is_declared_on_pods(pod->membership->dialect);
    if (gang.problem.empty() && !is_overruled) gang.problem = pod->membership->problem;
  }
  if (!gang.rules) return;
  std::set<std::string> group(gang.rules->group.begin(), gang.rules->group.end());
  group.insert(gang.id());
  gang.rules->group.assign(group.begin(), group.end());
}

}  // namespace gauger::gang
