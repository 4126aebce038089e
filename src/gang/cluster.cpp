#include "gang/cluster.h"

#include <algorithm>
#include <ranges>

namespace gauger::gang {
namespace {

bool has_our_gate(const Pod& pod) { return std::ranges::count(pod.gates, kGate) > 0; }

// Where it takes room. Empty if nowhere.
const std::string& room_of(const Pod& pod, const std::string& promised) {
  static const std::string nowhere;
  if (pod.has_ended()) return nowhere;
  if (!pod.node.empty()) return pod.node;
  if (pod.is_being_deleted) return nowhere;
  return !promised.empty() || is_ours(pod) ? promised : pod.pinned_node;
}

// Returns whether that was news.
template <class Object>
bool put(std::map<std::string, Object>& objects, const std::string& key, const std::optional<Object>& object) {
  if (!object) return objects.erase(key) > 0;
  if (objects.contains(key) && objects.at(key) == *object) return false;
  objects[key] = *object;
  return true;
}

// But for what we write there ourselves.
bool is_same_to_plan(const Pod& known, Pod news) {
  news.unscheduled_reason = known.unscheduled_reason;
  news.unscheduled_message = known.unscheduled_message;
  return news == known;
}

}  // namespace

bool is_ours(const Pod& pod) { return pod.scheduler_name == kSchedulerName || has_our_gate(pod); }

bool is_pinned_for_us(const Pod& pod) { return is_ours(pod) && pod.node.empty() && !pod.pinned_node.empty(); }

void Cluster::set(Pod pod) {
  Entry& entry = pods_[pod.uid];
  const bool is_our_own_word = !is_watching_ && is_ours(pod);
  if (entry.pod && (is_our_own_word ? is_same_to_plan(*entry.pod, pod) : *entry.pod == pod)) return;
  const std::uint64_t version = version_;
  const PodPointer before = entry.pod;
  const std::string room_before = before ? room_of(*before, entry.promised) : "";
  if (before) leave(entry);
  const bool is_carried_out = !pod.node.empty() || (before && has_our_gate(*before) && !has_our_gate(pod));
  if (is_carried_out || pod.is_being_deleted || pod.has_ended()) entry.promised.clear();
  entry.pod = std::make_shared<const Pod>(std::move(pod));
  enter(entry);

  // Most news is of a pod that starts where it already had its room.
  const Pod& now = *entry.pod;
  const bool takes_the_same = before && !room_before.empty() && room_before == room_of(now, entry.promised) &&
                              before->needs == now.needs && before->labels == now.labels;
  if (takes_the_same && !now.lifetime) version_ = version;
}

void Cluster::remove_pod(const std::string& uid) {
  const auto entry = pods_.find(uid);
  if (entry == pods_.end()) return;
  leave(entry->second);
  pods_.erase(entry);
}

void Cluster::set(const Node& node) {
  if (!fleet_.set(node)) return;
  bare_.set(node);
  ++version_;
  ++bare_version_;
  // Their gangs' domains are these labels' values.
  for (const PodPointer& pod : fleet_.pods_at(fleet_.place_of(node.name))) touch(*pod);
}

void Cluster::remove_node(const std::string& name) {
  if (!fleet_.remove(name)) return;
  bare_.remove(name);
  ++version_;
  ++bare_version_;
}

void Cluster::set_claim(const std::string& id, const std::optional<VolumeClaim>& claim) {
  if (put(claims_, id, claim)) touch_claimants();
}

void Cluster::set_volume(const std::string& name, const std::optional<Volume>& volume) {
  if (put(volumes_, name, volume)) touch_claimants();
}

void Cluster::promise(const std::string& uid, const std::string& node) {
  const auto entry = pods_.find(uid);
  if (entry == pods_.end() || entry->second.promised == node) return;
  leave(entry->second);
  entry->second.promised = node;
  enter(entry->second);
}

bool Cluster::is_promised(const std::string& uid, const std::string& node) const {
  return pods_.contains(uid) && pods_.at(uid).promised == node;
}

void Cluster::hinder(const std::string& uid, const std::string& obstacle) {
  const auto entry = pods_.find(uid);
  if (entry == pods_.end()) return;
  entry->second.obstacle = obstacle;
  touch(*entry->second.pod);
}

bool Cluster::is_overfilled(const std::string& node, const Pod& pod) {
  const Place place = fleet_.place_of(node);
  return std::ranges::any_of(pod.needs.requests, [&](const auto& asked) {
    return asked.second > 0 && fleet_.free_at(place, asked.first) < 0;
  });
}

PodPointer Cluster::pod(const std::string& uid) const { return pods_.contains(uid) ? pods_.at(uid).pod : nullptr; }

Stage Cluster::stage_of(const Pod& pod) const {
  if (pod.has_ended()) return pod.phase == Pod::Phase::kSucceeded ? Stage::kSucceeded : Stage::kFailed;
  if (pod.is_being_deleted) return Stage::kLeaving;
  if (!pod.node.empty()) return Stage::kBound;
  return node_of(pod).empty() ? Stage::kWaiting : Stage::kReleased;
}

const std::string& Cluster::node_of(const Pod& pod) const {
  return pod.node.empty() ? room_of(pod, pods_.at(pod.uid).promised) : pod.node;
}

std::string Cluster::obstacle_to(const Pod& pod) const {
  for (const std::string& gate : pod.gates) {
    if (gate != kGate) return "has the scheduling gate " + gate;
  }
  if (!is_ours(pod)) return is_watching_ ? "" : "is left to the scheduler " + pod.scheduler_name;
  if (!pod.unsupported.empty()) return "cannot be placed by gauger: " + pod.unsupported;
  const std::string& hindrance = pods_.at(pod.uid).obstacle;
  return hindrance.empty() ? obstacle_in_claims(pod) : hindrance;
}

std::string Cluster::obstacle_in_claims(const Pod& pod) const {
  for (const std::string& name : pod.claims) {
    const std::string what = "has the claim " + name + " in spec.volumes, which ";
    const auto found = claims_.find(pod.namespace_name + "/" + name);
    if (found == claims_.end() || found->second.is_being_deleted) return what + "does not exist";
    const VolumeClaim& claim = found->second;
    if (claim.is_exclusive) return what + "is ReadWriteOncePod, and gauger does not implement that";
    if (!claim.volume.empty() && !volumes_.contains(claim.volume)) return what + "has lost its volume";
    // kube-scheduler has a volume made for a pod that is pinned.
    if (claim.volume.empty() && pod.scheduler_name == kSchedulerName) return what + "is not bound";
  }
  return "";
}

Wish Cluster::wish_of(const PodPointer& pod) {
  auto needs = std::make_shared<Needs>(pod->needs);
  needs->aversions.clear();
  if (has_our_gate(*pod)) {
    needs->affinities.push_back({{.labels = {{std::string(kHostnameLabel), Requirement::Test::kExists}}}});
  }
  for (const std::string& name : pod->claims) {
    const auto claim = claims_.find(pod->namespace_name + "/" + name);
    const auto volume = claim == claims_.end() ? volumes_.end() : volumes_.find(claim->second.volume);
    if (volume == volumes_.end()) continue;
    if (const auto& nodes = volume->second.nodes) needs->affinities.push_back(*nodes);
  }
  if (needs_.size() > 2 * needs_in_use_) {
    std::erase_if(needs_, [](const NeedsPointer& one) { return one.use_count() == 1; });
    needs_in_use_ = needs_.size();
  }
  return {pod, *needs_.insert(std::move(needs)).first};
}

void Cluster::enter(const Entry& entry) {
  const PodPointer& pod = entry.pod;
  cache_.add(pod);
  touch(*pod);
  if (const std::string& node = room_of(*pod, entry.promised); !node.empty()) {
    fleet_.take(fleet_.place_of(node), pod);
    if (pod->is_permanent()) bare_.take(bare_.place_of(node), pod);
    ++version_;
    bare_version_ += pod->is_permanent() ? 1 : 0;
  } else if (stage_of(*pod) == Stage::kWaiting) {
    if (!pod->claims.empty()) claimants_[pod->uid] = pod;
    if (pod->nominated_node.empty() || is_ours(*pod) || is_watching_) return;
    nominees_[pod->uid] = pod;
    ++version_;
  }
}

void Cluster::leave(const Entry& entry) {
  const Pod& pod = *entry.pod;
  cache_.remove(pod);
  touch(pod);
  claimants_.erase(pod.uid);
  version_ += nominees_.erase(pod.uid);
  const std::string& node = room_of(pod, entry.promised);
  if (node.empty()) return;
  fleet_.give_back(fleet_.place_of(node), pod);
  if (pod.is_permanent()) bare_.give_back(bare_.place_of(node), pod);
  ++version_;
  bare_version_ += pod.is_permanent() ? 1 : 0;
}

void Cluster::touch(const Pod& pod) {
  if (const std::string gang = cache_.gang_of(pod); !gang.empty()) {
    cache_.touch(gang);
  } else if (is_ours(pod) && pod.node.empty() && !is_watching_) {
    changed_loners_.insert(pod.uid);
  }
}

void Cluster::touch_claimants() {
  for (const PodPointer& pod : std::views::values(claimants_)) touch(*pod);
}

}  // namespace gauger::gang
