#include "owners/pod_book.h"

#include <ranges>
#include <utility>

#include "base/error.h"
#include "owners/pod_annotations.h"

namespace gauger::owners {
namespace {

// One long wait between two schedules must not count for all of kShownAfterEnd.
constexpr Duration kMostShownAtOnce = std::chrono::seconds{5};
constexpr Duration kLongestWaitForNames = std::chrono::minutes{5};
constexpr std::string_view kDeleted = "Deleted";

bool asks_for_devices(const kube::Pod& pod) {
  return pod.has_resource_claims ||
         std::ranges::any_of(pod.containers, [](const kube::Container& one) { return !one.limits.empty(); });
}

std::vector<PodContainer> containers_of(const kube::Pod& pod) {
  std::vector<PodContainer> containers;
  containers.reserve(pod.containers.size());
  for (const kube::Container& container : pod.containers) containers.push_back({container.name, container.ids});
  return containers;
}

std::string static_hash_of(const kube::Pod& pod) {
  const auto hash = pod.annotations.find("kubernetes.io/config.hash");
  const bool is_static = hash != pod.annotations.end() && pod.controller && pod.controller->kind == "Node";
  // With dashes it would be another pod's UID.
  return is_static && hash->second.find('-') == std::string::npos ? hash->second : "";
}

bool has_all_of(const std::vector<Portion>& newer, const std::vector<Portion>& older) {
  return std::ranges::all_of(older,
                             [&](const Portion& one) { return std::ranges::count(newer, one.id, &Portion::id) > 0; });
}

// "main", or "main,side".
std::string names_of_holders(const std::vector<PodContainer>& containers) {
  std::string names;
  for (const PodContainer& container : containers) {
    if (!container.devices.empty()) names += (names.empty() ? "" : ",") + container.name;
  }
  return names;
}

}  // namespace

void PodBook::list(const std::vector<kube::Pod>& pods) {
  // A list comes after a gap in the events.
  is_in_contact_ = false;
  std::unordered_set<std::string_view> listed;
  for (const kube::Pod& pod : pods) {
    listed.insert(pod.uid);
    change(pod);
  }
  for (auto& [uid, entry] : entries_) {
    if (!listed.contains(uid) && !entry.allocation.end) finish(entry, std::string(kDeleted), std::nullopt);
  }
  std::erase_if(ended_, [&](const std::string& uid) { return !listed.contains(uid); });
  note_contact(true);
}

void PodBook::change(const kube::Pod& pod) {
  if (ended_.contains(pod.uid)) return;
  const bool is_new = !entries_.contains(pod.uid);
  Entry& entry = is_new ? entries_.emplace(pod.uid, begin(pod)).first->second : entries_.at(pod.uid);
  entry.own_payer = names_.own_payer(pod);
  entry.is_admitted = pod.is_admitted || pod.phase != "Pending";
  entry.allocation.containers = containers_of(pod);
  entry.allocation.run.state = pod.phase;
  if (entry.annotated.empty()) {
    try {
      entry.annotated = annotated_portions(pod);
      entry.disbelief.clear();
    } catch (const Error& error) {
      entry.disbelief = error.what();
    }
  }
  if (!pod.has_ended()) {
    entry.last_seen = to_seconds(clock_.now());
    if (pod.is_being_deleted && entry.told_to_go == 0) entry.told_to_go = entry.last_seen;
    return;
  }
  entry.was_never_seen_alive = is_new;
  entry.has_no_known_time = is_new && !pod.finished;
  // The kubelet calls one that it stops on request Failed or Succeeded too.
  finish(entry, pod.is_being_deleted ? std::string(kDeleted) : pod.phase, pod.finished);
  ended_.insert(pod.uid);
}

void PodBook::remove(const kube::Pod& pod) {
  const bool was_known = entries_.contains(pod.uid);
  if (!was_known || pod.has_ended()) change(pod);
  if (ended_.erase(pod.uid) > 0) return;
  Entry& entry = entries_.at(pod.uid);
  if (entry.allocation.end) return;
  entry.has_no_known_time = !was_known;
  finish(entry, std::string(kDeleted), std::nullopt);
}

void PodBook::note_contact(bool is_in_contact) {
  is_in_contact_ = is_in_contact;
  if (!is_in_contact) return;
  for (Entry& entry : std::views::values(entries_)) entry.last_seen = to_seconds(clock_.now());
}

bool PodBook::has_claims() const { return std::ranges::any_of(std::views::values(entries_), &Entry::has_claims); }

PodBook::Question PodBook::question_for_kubelet() const {
  Question question;
  // Out of contact, a name may have gone to a pod that we have not heard of.
  if (!is_in_contact_) return question;
  for (const auto& [uid, entry] : entries_) {
    const bool has_the_name = !entry.allocation.end || ended_.contains(uid);
    if (entry.asks_for_devices && has_the_name) question.emplace(uid, entry.is_admitted);
  }
  return question;
}

void PodBook::take_answer(const Question& question, const PortionsByName& answer) {
  const auto is_said = [&](const std::string& name, const std::vector<Portion>& portions) {
    return answer.contains(name) && answer.at(name) == portions;
  };
  std::erase_if(left_behind_, [&](const auto& left) { return !is_said(left.first, left.second); });
  for (auto& [uid, entry] : entries_) {
    const auto said = answer.find(entry.name());
    if (said == answer.end() || said->second.empty()) continue;
    const auto& [name, portions] = *said;
    if (portions == entry.by_kubelet) entry.last_seen = to_seconds(clock_.now());

    const auto asked = question.find(uid);
    if (asked == question.end() || (entry.allocation.end && !ended_.contains(uid))) continue;
    const bool is_known_to_kubelet = asked->second;
    if (!is_known_to_kubelet && left_behind_.contains(name)) continue;
    // It gives a pod its devices one container at a time, and never takes any back.
    if (!entry.is_confirmed || has_all_of(portions, entry.by_kubelet)) entry.by_kubelet = portions;
    entry.is_confirmed = entry.is_confirmed || is_known_to_kubelet;
  }
}

bool PodBook::awaits_kubelet() const {
  return std::ranges::any_of(std::views::values(entries_), [](const Entry& entry) {
    return entry.asks_for_devices && !entry.is_confirmed && !entry.allocation.end;
  });
}

std::vector<Allocation> PodBook::allocations(const Inventory& inventory, std::vector<Doubt>& doubts) {
  drop_shown();
  std::vector<Allocation> all;
  all.reserve(entries_.size());
  for (Entry& entry : std::views::values(entries_)) {
    names_.name(entry.allocation.run, entry.own_payer, entry.lineage.get());
    Allocation& pod = all.emplace_back(entry.allocation);
    if (!entry.asks_for_devices || entry.has_no_known_time) continue;
    const std::string left_out = grant_devices(pod, entry.annotated, entry.by_kubelet, inventory);
    if (pod.grants.empty() && entry.was_never_seen_alive) {
      for (const DeviceInfo& device : inventory.devices) pod.grants.push_back({device.uuid, 0});
    }
    pod.run.owner.container = names_of_holders(pod.containers);
    const std::string& reason = entry.disbelief.empty() ? left_out : entry.disbelief;
    if (!reason.empty() && !pod.end) doubts.push_back({entry.name(), reason});
  }
  return all;
}

PodBook::Entry PodBook::begin(const kube::Pod& pod) {
  Entry entry{.asks_for_devices = asks_for_devices(pod), .has_claims = pod.has_resource_claims};
  entry.allocation.run = {
      .key = "pod/" + pod.uid,
      .owner = {.cluster = cluster_, .namespace_name = pod.namespace_name, .pod = pod.name, .pod_uid = pod.uid},
      .submitted = pod.created};
  entry.allocation.start = pod.bound.value_or(pod.created);
  entry.allocation.cgroup_uid = static_hash_of(pod);
  entry.lineage = names_.lineage_of(pod, entry.asks_for_devices);
  return entry;
}

void PodBook::finish(Entry& entry, std::string state, std::optional<Seconds> finished) {
  Allocation& pod = entry.allocation;
  pod.run.state = std::move(state);
  pod.run.finished = true;
  const Seconds last_known = is_in_contact_ ? to_seconds(clock_.now()) : entry.last_seen;
  pod.end = std::max({finished.value_or(last_known), entry.told_to_go, pod.start});
  if (!entry.by_kubelet.empty()) left_behind_[entry.name()] = entry.by_kubelet;
}

void PodBook::drop_shown() {
  const Duration now = clock_.uptime();
  const Duration passed = std::min(now - std::exchange(last_shown_, now).value_or(now), kMostShownAtOnce);
  for (Entry& entry : std::views::values(entries_)) {
    if (!entry.allocation.end) continue;
    entry.since_end += passed;
    const bool is_named = names_.has_listed() && (!entry.lineage || !entry.allocation.run.owner.job.empty());
    if (is_named || !entry.asks_for_devices || entry.since_end > kLongestWaitForNames) entry.shown += passed;
  }
  std::erase_if(entries_, [](const auto& known) { return known.second.shown > kShownAfterEnd; });
  names_.forget_unused();
}

}  // namespace gauger::owners
