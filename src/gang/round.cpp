#include "gang/round.h"

#include <algorithm>
#include <ranges>

#include "gang/why.h"

namespace gauger::gang {
namespace {

// After its wait time a NonStrict gang holds nothing for as long again, and for this at least.
constexpr Duration kLeastRest = std::chrono::minutes{1};
constexpr auto kNeverFits = "; it would not fit even if all other work ended";

// By when enough of a node's pods must have ended for it to be overfilled no more.
std::optional<Seconds> clear_by(const Fleet& fleet, Place place, const Resources& wanted) {
  std::multimap<Seconds, const Pod*> ends;
  for (const PodPointer& pod : fleet.pods_at(place)) {
    if (pod->started && pod->lifetime) ends.emplace(*pod->started + *pod->lifetime, pod.get());
  }
  Seconds latest = 0;
  for (const std::string& resource : std::views::keys(wanted)) {
    Int128 free = fleet.free_at(place, resource);
    for (auto next = ends.begin(); free < 0; ++next) {
      if (next == ends.end()) return std::nullopt;
      const Resources& freed = next->second->needs.requests;
      free += freed.contains(resource) ? freed.at(resource) : 0;
      latest = std::max(latest, next->first);
    }
  }
  return latest;
}

}  // namespace

void Round::with_own_pods_on_bare(const Unit& unit, const auto& action) {
  Fleet& bare = cluster_.bare_fleet();
  std::vector<std::pair<Place, PodPointer>> own;
  for (const PodPointer& pod : unit.placed) {
    if (pod->is_permanent()) continue;
    own.emplace_back(bare.place_of(cluster_.node_of(*pod)), pod);
    bare.take(own.back().first, pod);
  }
  action(bare);
  for (const auto& [place, pod] : own) bare.give_back(place, *pod);
}

void Round::consider(const Unit& unit) {
  if (!unit.incomplete.empty() || unit.parties.empty()) return tell(unit, unit.incomplete, false);
  if (options_.is_watching) return watch(unit);
  // A gang that two units have may have been released by the first.
  const auto is_stale = [&](const Party& party) { return cluster_.cache().has_changed(party.gang); };
  if (!outcome_.releases.empty() && std::ranges::any_of(unit.parties, is_stale)) return;

  leave_room_for_nominees(-unit.order.negated_priority);
  if (release(unit) || backfill(unit)) return;
  std::string reason = explains_ ? why_not(unit, fleet_, cluster_.bare_fleet()) : "";
  const std::string keeper = keeper_;
  const bool is_reserved = reserve(unit);
  const bool is_holding = !is_reserved && hold(unit);
  if (!explains_) return;
  if (!could_ever_fit(unit)) {
    reason += kNeverFits;
  } else if (is_reserved || is_holding) {
    reason += is_reserved ? "; room is reserved for it" : "; it holds the room that there is";
  } else if (!keeper.empty()) {
    reason += "; room is kept for " + keeper + ", which is ahead of it";
  }
  tell(unit, reason, true);
}

Outcome Round::finish() {
  leave_room_for_nominees(INT64_MAX);
  holds_.clear();
  reservation_.reset();
  return std::move(outcome_);
}

bool Round::release(const Unit& unit) {
  if (!may_fit(fleet_, unit.parties)) return false;
  Release release;
  {
    Trial trial(fleet_, unit.parties);
    if (!trial.seat_quorums()) return false;
    trial.seat_the_rest();
    for (const Trial::Seat& seat : trial.seats()) {
      const PodPointer& pod = trial.pod_of(seat);
      const Node& node = fleet_.node_at(seat.place);
      const std::string hostname = pod->gates.empty() ? "" : node.labels.find(kHostnameLabel)->second;
      release.placements.push_back({pod, node.name, hostname, unit.parties[seat.party].gang});
    }
  }
  for (const Release::Placement& placement : release.placements) {
    cluster_.promise(placement.pod->uid, placement.node);
    if (unit.needs_companions) release.companions += (release.companions.empty() ? "" : ",") + placement.pod->uid;
  }
  outcome_.releases.push_back(std::move(release));
  return true;
}

bool Round::backfill(const Unit& unit) {
  if (!reservation_ || !reserved_until_ || !unit.lifetime) return false;
  bool is_released = false;
  if (to_seconds(now_) + *unit.lifetime <= *reserved_until_) reservation_->lifted([&] { is_released = release(unit); });
  return is_released;
}

bool Round::reserve(const Unit& unit) {
  if (reservation_ || !options_.reserve_after) return false;
  const Instant due = to_instant(unit.waiting_since) + *options_.reserve_after;
  if (now_ < due) wake_at(due);
  if (now_ < due || !could_ever_fit(unit)) return false;

  Trial& trial = reservation_.emplace(fleet_, unit.parties);
  with_own_pods_on_bare(unit, [&](Fleet& bare) { trial.reserve(bare); });
  note_held(unit, trial);
  reserved_until_ = 0;
  for (const Trial::Seat& seat : trial.seats()) {
    const auto clear = clear_by(fleet_, seat.place, trial.pod_of(seat)->needs.requests);
    reserved_until_ = clear ? std::max(reserved_until_, clear) : std::nullopt;
    if (!reserved_until_) break;
  }
  return true;
}

bool Round::hold(const Unit& unit) {
  if (!unit.may_hold || !could_ever_fit(unit)) return false;
  const std::string& id = unit.order.id;
  Instant since = earlier_.contains(id) ? earlier_.at(id) : now_;
  const Duration rest = std::max(*unit.may_hold, kLeastRest);
  if (now_ >= since + *unit.may_hold + rest) since = now_;
  if (now_ >= since + *unit.may_hold) {
    outcome_.hold_times[id] = since;
    wake_at(since + *unit.may_hold + rest);
    return false;
  }

  Trial& trial = holds_.emplace_back(fleet_, unit.parties);
  trial.seat_what_fits();
  if (trial.seats().empty()) return false;
  outcome_.hold_times[id] = since;
  wake_at(since + *unit.may_hold);
  note_held(unit, trial);
  return true;
}

void Round::note_held(const Unit& unit, const Trial& trial) {
  if (keeper_.empty()) keeper_ = unit.name;
  for (const Trial::Seat& seat : trial.seats())
    outcome_.held[trial.pod_of(seat)->uid] = fleet_.node_at(seat.place).name;
}

bool Round::could_ever_fit(const Unit& unit) {
  auto& known = unit.could_ever_fit;
  if (known && known->first == cluster_.bare_version()) return known->second;
  bool fits = false;
  with_own_pods_on_bare(
      unit, [&](Fleet& bare) { fits = may_fit(bare, unit.parties) && Trial(bare, unit.parties).seat_quorums(); });
  known = {cluster_.bare_version(), fits};
  return fits;
}

void Round::leave_room_for_nominees(std::int64_t priority) {
  for (const PodPointer& pod : std::views::values(cluster_.nominees())) {
    if (pod->priority >= priority) {
      if (nominees_seated_.insert(pod.get()).second) fleet_.take(fleet_.place_of(pod->nominated_node), pod);
    } else if (nominees_seated_.erase(pod.get()) > 0) {
      fleet_.give_back(fleet_.place_of(pod->nominated_node), *pod);
    }
  }
}

void Round::watch(const Unit& unit) {
  if (!explains_) return;
  const Pod& pod = *unit.parties.front().wishes.front().pod;
  const bool has_been_refused = pod.unscheduled_reason == "Unschedulable" && !pod.unscheduled_message.empty();
  // Our scheduler knows too what it keeps for others.
  if (is_ours(pod) && (has_been_refused || pod.unscheduled_reason == "NotEligible")) {
    return tell(unit, pod.unscheduled_message, has_been_refused);
  }
  if (!Trial(fleet_, unit.parties).seat_quorums()) {
    const std::string reason = why_not(unit, fleet_, cluster_.bare_fleet());
    return tell(unit, could_ever_fit(unit) ? reason : reason + kNeverFits, true);
  }
  const std::string scheduler = is_ours(pod) ? std::string(kSchedulerName) : pod.scheduler_name;
  const std::string its_word = has_been_refused ? ", which says: " + pod.unscheduled_message : "";
  const bool is_sure = pod.unsupported.empty() && pod.claims.empty();
  tell(unit,
       std::string("there is room for it now") + (is_sure ? "" : ", as far as gauger can tell") +
           ", and it waits for the scheduler " + scheduler + its_word,
       false);
}

void Round::tell(const Unit& unit, const std::string& reason, bool lacks_room) {
  if (!explains_) return;
  auto& verdicts = outcome_.verdicts;
  const std::size_t first = verdicts.size();
  for (const auto& [gang, pod, obstacle] : unit.waiting) {
    if (!obstacle.empty()) continue;
    if (verdicts.size() == first || verdicts.back().gang != gang) verdicts.push_back({gang, {}, reason, lacks_room});
    verdicts.back().pods.push_back(pod);
  }
  for (const auto& [gang, pod, obstacle] : unit.waiting) {
    if (!obstacle.empty()) verdicts.push_back({gang, {pod}, "pod " + pod->name + " " + obstacle});
  }
}

}  // namespace gauger::gang
