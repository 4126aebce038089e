#include "gang/fleet.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace gauger::gang {
namespace {

// The memos of all kinds of pod together are about so many nodes, which is some 20 MB.
constexpr std::size_t kMostProspects = 200'000;
constexpr std::size_t kFewestMemos = 16;
constexpr std::size_t kMostMemos = 1024;
constexpr std::size_t kMostLabelsKept = 16;
constexpr std::int64_t kMostRoom = 1 << 20;

std::int64_t bounded(Int128 amount) {
  return static_cast<std::int64_t>(std::clamp<Int128>(amount, -kMostOfAResource, kMostOfAResource));
}

// What rules a node out however empty it is.
Fit judge_node(const Needs& needs, const Node& node) {
  const auto is_met = [&](const NodeTerms& terms) { return matches(terms, node.name, node.labels); };
  const auto is_borne = [&](const Taint& taint) {
    return taint.effect == "PreferNoSchedule" || tolerates(needs.tolerations, taint);
  };
  if (node.is_cordoned && !is_borne({"node.kubernetes.io/unschedulable", "", "NoSchedule"})) return Fit::kCordoned;
  if (!std::ranges::all_of(needs.affinities, is_met)) return Fit::kUnmatched;
  if (node.has_failed_device && devices_in(needs.requests) > 0) return Fit::kFailedDevice;
  return std::ranges::all_of(node.taints, is_borne) ? Fit::kFits : Fit::kTainted;
}

Fit lack_of(std::string_view resource) {
  if (is_device(resource)) return Fit::kLacksDevices;
  return resource == "cpu" ? Fit::kLacksCpu : resource == "memory" ? Fit::kLacksMemory : Fit::kLacksOther;
}

bool has_a_port_of(const Pod& pod, const Needs& needs) {
  return std::ranges::find_first_of(pod.needs.ports, needs.ports, collide) != pod.needs.ports.end();
}

std::string reach_of_aversions(const Pod& pod) {
  const auto stays_home = [&](const Aversion& one) { return one.namespaces == std::vector{pod.namespace_name}; };
  return std::ranges::all_of(pod.needs.aversions, stays_home) ? pod.namespace_name : "";
}

bool selects(const Aversion& aversion, const Pod& pod) {
  return (aversion.namespaces.empty() || std::ranges::count(aversion.namespaces, pod.namespace_name) > 0) &&
         matches(aversion.selector, pod.labels);
}

}  // namespace

bool Fleet::set(const Node& node) {
  const Place place = place_of(node.name);
  if (slots_[place].node == node) return false;
  slots_[place].node = node;
  domains_.clear();
  note_change(place);
  return true;
}

bool Fleet::remove(const std::string& name) {
  if (find(name) == nullptr) return false;
  const Place place = places_.at(name);
  slots_[place].node.reset();
  domains_.clear();
  note_change(place);
  return true;
}

Place Fleet::place_of(const std::string& name) {
  const auto [known, is_new] = places_.try_emplace(name, vacant_.empty() ? slots_.size() : vacant_.back());
  if (!is_new) return known->second;
  if (vacant_.empty()) {
    slots_.emplace_back();
  } else {
    vacant_.pop_back();
  }
  slots_[known->second].name = name;
  return known->second;
}

const Node* Fleet::find(const std::string& name) const {
  const auto known = places_.find(name);
  if (known == places_.end()) return nullptr;
  const std::optional<Node>& node = slots_[known->second].node;
  return node ? &*node : nullptr;
}

Int128 Fleet::free_at(Place place, std::string_view resource) const {
  const Slot& slot = slots_[place];
  const Resources& allocatable = node_at(place).allocatable;
  const auto offered = allocatable.find(resource);
  const auto taken = slot.taken.find(resource);
  return (offered == allocatable.end() ? 0 : offered->second) - (taken == slot.taken.end() ? 0 : taken->second);
}

void Fleet::take(Place place, const PodPointer& pod) {
  Slot& slot = slots_[place];
  slot.pods.push_back(pod);
  for (const auto& [resource, amount] : pod->needs.requests) slot.taken[resource] += amount;
  residents_[pod->namespace_name][pod.get()] = place;
  if (!pod->needs.aversions.empty()) averse_[reach_of_aversions(*pod)][pod.get()] = place;
  note_change(place);
}

void Fleet::give_back(Place place, const Pod& pod) {
  const auto leave = [&](Residents& residents, const std::string& key) {
    auto& pods = residents[key];
    pods.erase(&pod);
    if (pods.empty()) residents.erase(key);
  };
  leave(residents_, pod.namespace_name);
  if (!pod.needs.aversions.empty()) leave(averse_, reach_of_aversions(pod));
  Slot& slot = slots_[place];
  for (const auto& [resource, amount] : pod.needs.requests) {
    Int128& taken = slot.taken[resource];
    taken -= amount;
    if (taken == 0) slot.taken.erase(resource);
  }
  slot.pods.erase(std::ranges::find(slot.pods, &pod, &PodPointer::get));
  note_change(place);
}

const Prospects& Fleet::prospects(const NeedsPointer& needs) {
  const std::size_t most = std::clamp(kMostProspects / (slots_.size() + 1), kFewestMemos, kMostMemos);
  if (memos_.size() >= most && !memos_.contains(needs.get())) {
    memos_.erase(std::ranges::min_element(memos_, {}, [](const auto& memo) { return memo.second.last_use; }));
  }
  Memo& memo = memos_[needs.get()];
  memo.last_use = ++uses_;
  const std::uint64_t latest = forgotten_ + changes_.size();
  if (memo.seen == latest) return memo.prospects;
  memo.needs = needs;
  memo.prospects.nodes.resize(slots_.size());
  if (memo.seen && *memo.seen >= forgotten_) {
    for (const Place place : std::span(changes_).subspan(*memo.seen - forgotten_)) reconsider(memo, place);
  } else {
    for (Place place = 0; place < slots_.size(); ++place) reconsider(memo, place);
  }
  memo.seen = latest;
  return memo.prospects;
}

const std::map<std::string, std::vector<Place>>& Fleet::domains(const std::string& key) {
  if (domains_.size() >= kMostLabelsKept && !domains_.contains(key)) domains_.clear();
  const auto [known, is_new] = domains_.try_emplace(key);
  for (Place place = 0; is_new && place < slots_.size(); ++place) {
    const std::optional<Node>& node = slots_[place].node;
    if (node && node->labels.contains(key)) known->second[node->labels.at(key)].push_back(place);
  }
  return known->second;
}

std::map<std::string, std::set<std::string>> Fleet::barred_to(const Pod& pod) const {
  std::map<std::string, std::set<std::string>> barred;
  const auto bar = [&](const Aversion& aversion, Place place) {
    const std::optional<Node>& node = slots_[place].node;
    const std::string& key = aversion.topology_key;
    if (node && node->labels.contains(key)) barred[key].insert(node->labels.at(key));
  };
  for (const Aversion& aversion : pod.needs.aversions) {
    for (const auto& [space, pods] : residents_) {
      if (!aversion.namespaces.empty() && std::ranges::count(aversion.namespaces, space) == 0) continue;
      for (const auto& [other, place] : pods) {
        if (selects(aversion, *other)) bar(aversion, place);
      }
    }
  }
  for (const std::string& reach : {pod.namespace_name, std::string()}) {
    if (!averse_.contains(reach)) continue;
    for (const auto& [other, place] : averse_.at(reach)) {
      for (const Aversion& aversion : other->needs.aversions) {
        if (selects(aversion, pod)) bar(aversion, place);
      }
    }
  }
  return barred;
}

Prospects::Prospect Fleet::judge(const Needs& needs, Place place) const {
  const Slot& slot = slots_[place];
  if (!slot.node) return {};
  Prospects::Prospect prospect{
      judge_node(needs, *slot.node), 0, {slot.free_devices, bounded(free_at(place, "cpu")), place}};
  if (prospect.fit != Fit::kFits) return prospect;

  Fit lack = Fit::kGone;
  Int128 room = std::min<Int128>(free_at(place, "pods") - std::ssize(slot.pods), kMostRoom);
  if (room <= 0) lack = Fit::kFull;
  for (const auto& [resource, amount] : needs.requests) {
    if (amount == 0) continue;
    const std::int64_t copies = bounded(free_at(place, resource)) / amount;
    if (copies <= 0) lack = std::min(lack, lack_of(resource));
    room = std::min<Int128>(room, copies);
  }
  if (!needs.ports.empty()) {
    room = std::min<Int128>(room, 1);
    const auto is_in_the_way = [&](const PodPointer& other) { return has_a_port_of(*other, needs); };
    if (std::ranges::any_of(slot.pods, is_in_the_way)) lack = std::min(lack, Fit::kPortTaken);
  }
  prospect.fit = lack == Fit::kGone ? Fit::kFits : lack;
  prospect.room = lack == Fit::kGone ? bounded(room) : 0;
  return prospect;
}

void Fleet::reconsider(Memo& memo, Place place) const {
  Prospects& all = memo.prospects;
  Prospects::Prospect& known = all.nodes[place];
  if (known.fit == Fit::kFits) all.fitting.erase(known.rank);
  if (known.fit != Fit::kGone) --all.tally[static_cast<std::size_t>(known.fit)];
  all.room -= known.room;
  known = judge(*memo.needs, place);
  if (known.fit == Fit::kFits) all.fitting.insert(known.rank);
  if (known.fit != Fit::kGone) ++all.tally[static_cast<std::size_t>(known.fit)];
  all.room += known.room;
}

void Fleet::note_change(Place place) {
  Slot& slot = slots_[place];
  if (slot.node) {
    Int128 devices = 0;
    for (const std::string& resource : std::views::keys(slot.node->allocatable)) {
      if (is_device(resource)) devices += free_at(place, resource);
    }
    slot.free_devices = bounded(devices);
  } else if (slot.pods.empty()) {
    places_.erase(slot.name);
    vacant_.push_back(place);
  }
  // Past this, looking at every node again is no slower.
  if (changes_.size() > 2 * slots_.size()) {
    const std::size_t older = changes_.size() / 2;
    changes_.erase(changes_.begin(), changes_.begin() + static_cast<std::ptrdiff_t>(older));
    forgotten_ += older;
  }
  changes_.push_back(place);
}

}  // namespace gauger::gang
