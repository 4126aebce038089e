#include "gang/queue.h"

namespace gauger::gang {

void Queue::refresh(Cluster& cluster) {
  const std::set<std::string> changed = cluster.cache().settle();
  std::set<std::string> stale = changed;
  for (const std::string& id : changed) {
    if (awaiting_.contains(id)) stale.insert(awaiting_.at(id).begin(), awaiting_.at(id).end());
  }
  for (const std::string& id : stale) {
    const Gang* gang = cluster.cache().find(id);
    note_group(id, gang != nullptr ? cluster.cache().group_of(*gang) : std::set<std::string>{});
    replace(id, gang != nullptr ? unit_of(cluster, *gang) : std::nullopt);
  }
  for (const std::string& uid : cluster.take_changed_loners()) {
    const PodPointer pod = cluster.pod(uid);
    replace(uid, pod ? unit_of_loner(cluster, pod) : std::nullopt);
  }
}

void Queue::replace(const std::string& id, std::optional<Unit> unit) {
  if (const auto known = orders_.find(id); known != orders_.end()) {
    units_.erase(known->second);
    orders_.erase(known);
  }
  if (!unit) return;
  unit->order.id = id;
  const Unit::Order& order = orders_[id] = unit->order;
  units_.emplace(order, *std::move(unit));
}

void Queue::note_group(const std::string& id, std::set<std::string> group) {
  group.erase(id);
  for (const std::string& other : awaited_[id]) {
    awaiting_[other].erase(id);
    if (awaiting_[other].empty()) awaiting_.erase(other);
  }
  for (const std::string& other : group) awaiting_[other].insert(id);
  awaited_[id] = std::move(group);
  if (awaited_[id].empty()) awaited_.erase(id);
}

}  // namespace gauger::gang
