#include "gang/planner.h"

#include <algorithm>
#include <ranges>

namespace gauger::gang {
namespace {

using Barred = std::map<std::string, std::set<std::string>>;

const std::string& role_of(const Pod& pod) {
  static const std::string none;
  return pod.membership ? pod.membership->role : none;
}

bool is_open(const Node& node, const Barred& barred) {
  return std::ranges::none_of(barred, [&](const auto& bar) {
    const auto label = node.labels.find(bar.first);
    return label != node.labels.end() && bar.second.contains(label->second);
  });
}

std::span<const Place> places_in(Fleet& fleet, const std::string& key, const std::string& value) {
  const auto& domains = fleet.domains(key);
  return domains.contains(value) ? std::span(domains.at(value)) : std::span<const Place>{};
}

// The tightest fit.
std::optional<Place> best_place(Fleet& fleet, const Wish& wish, const std::string& key,
                                const std::optional<std::string>& domain) {
  const Prospects& prospects = fleet.prospects(wish.needs);
  if (prospects.fitting.empty()) return std::nullopt;
  const Barred barred = fleet.barred_to(*wish.pod);
  if (!domain) {
    const auto found = std::ranges::find_if(
        prospects.fitting, [&](const Prospects::Rank& rank) { return is_open(fleet.node_at(rank.place), barred); });
    return found == prospects.fitting.end() ? std::nullopt : std::optional(found->place);
  }
  std::optional<Place> best;
  for (const Place place : places_in(fleet, key, *domain)) {
    const auto& [fit, room, rank] = prospects.nodes[place];
    const bool is_better = fit == Fit::kFits && (!best || rank < prospects.nodes[*best].rank);
    if (is_better && is_open(fleet.node_at(place), barred)) best = place;
  }
  return best;
}

// The nodes of `bare` that would take such a pod, the one with most devices free in `fleet` last.
std::vector<Place> by_nearness(Fleet& fleet, Fleet& bare, const NeedsPointer& needs) {
  std::vector<std::pair<Prospects::Rank, Place>> ranked;
  const Prospects& now = fleet.prospects(needs);
  for (const Prospects::Rank& rank : bare.prospects(needs).fitting) {
    ranked.emplace_back(now.nodes[fleet.place_of(bare.node_at(rank.place).name)].rank, rank.place);
  }
  std::ranges::sort(ranked);
  const auto places = std::views::values(ranked);
  return {places.begin(), places.end()};
}

}  // namespace

bool may_fit(Fleet& fleet, std::span<const Party> parties) {
  return std::ranges::all_of(parties, [&](const Party& party) {
    return !party.is_uniform || party.quorum == 0 || fleet.prospects(party.wishes.front().needs).room >= party.quorum;
  });
}

Trial::Trial(Fleet& fleet, std::span<const Party> parties) : fleet_(fleet), parties_(parties) {
  progress_.reserve(parties.size());
  for (const Party& party : parties) progress_.push_back({std::vector<bool>(party.wishes.size())});
}

bool Trial::fill_quorum(std::size_t party, bool smallest_first, const auto& seat) {
  const Party& asked = parties_[party];
  Progress& made = progress_[party];
  const auto lacks = [&](const std::string& role) {
    return asked.quorum_by_role.contains(role) && made.by_role[role] < asked.quorum_by_role.at(role);
  };
  for (const bool is_for_roles : {true, false}) {
    for (std::size_t i = 0; i < asked.wishes.size(); ++i) {
      const std::size_t wish = smallest_first ? asked.wishes.size() - 1 - i : i;
      const bool is_wanted = is_for_roles ? lacks(role_of(*asked.wishes[wish].pod)) : made.count < asked.quorum;
      if (is_wanted && !made.is_seated[wish]) seat(wish);
    }
  }
  return made.count >= asked.quorum && std::ranges::none_of(std::views::keys(asked.quorum_by_role), lacks);
}

bool Trial::seat_quorums() {
  const bool is_simple = parties_.size() == 1 && parties_.front().is_uniform;
  // A large pod may take the only node that a small one can use, and so may one gang another's.
  for (const bool is_reversed : {false, true}) {
    if (is_reversed && is_simple) break;
    const auto is_seated = [&](std::size_t i) {
      return seat_quorum(is_reversed ? parties_.size() - 1 - i : i, is_reversed);
    };
    if (std::ranges::all_of(std::views::iota(std::size_t{0}, parties_.size()), is_seated)) return true;
    undo_to(0);
  }
  return false;
}

void Trial::seat_the_rest() {
  for (std::size_t party = 0; party < parties_.size(); ++party) {
    for (std::size_t wish = 0; wish < parties_[party].wishes.size(); ++wish) {
      if (!progress_[party].is_seated[wish]) try_seat(party, wish);
    }
  }
}

void Trial::seat_what_fits() {
  for (std::size_t party = 0; party < parties_.size(); ++party) {
    const auto domains = domains_to_try(party, true);
    if (domains.empty()) continue;
    progress_[party].domain = domains.front();
    fill_quorum(party, false, [&](std::size_t wish) { try_seat(party, wish); });
  }
}

void Trial::reserve(Fleet& bare) {
  Trial on_bare(bare, parties_);
  for (std::size_t party = 0; party < parties_.size(); ++party) {
    for (const Domain& domain : domains_to_try(party, true)) {
      const std::size_t before = on_bare.seats_.size();
      progress_[party].domain = on_bare.progress_[party].domain = domain;
      const bool could_ever =
          !domain || on_bare.fill_quorum(party, false, [&](std::size_t wish) { on_bare.try_seat(party, wish); });
      on_bare.undo_to(before);
      if (!could_ever) continue;
      reserve_for(party, on_bare);
      break;
    }
  }
}

void Trial::reserve_for(std::size_t party, Trial& on_bare) {
  Fleet& bare = on_bare.fleet_;
  const Party& asked = parties_[party];
  const Domain& domain = progress_[party].domain;
  std::map<const Needs*, std::vector<Place>> nearest;
  fill_quorum(party, false, [&](std::size_t wish) {
    if (try_seat(party, wish)) {
      on_bare.seat_at({party, wish, bare.place_of(fleet_.node_at(seats_.back().place).name)});
      return;
    }
    const auto& [pod, needs] = asked.wishes[wish];
    const auto [places, is_new] = nearest.try_emplace(needs.get());
    if (is_new) places->second = by_nearness(fleet_, bare, needs);
    const Barred barred = bare.barred_to(*pod);
    for (auto& left = places->second; !left.empty(); left.pop_back()) {
      const Node& node = bare.node_at(left.back());
      const bool is_inside = !domain || matches({{asked.topology_key, Requirement::Test::kIn, {*domain}}}, node.labels);
      if (!is_inside || !is_open(node, barred) || bare.prospects(needs).nodes[left.back()].fit != Fit::kFits) continue;
      on_bare.seat_at({party, wish, left.back()});
      seat_at({party, wish, fleet_.place_of(node.name)});
      return;
    }
  });
}

bool Trial::seat_quorum(std::size_t party, bool smallest_first) {
  const std::size_t before = seats_.size();
  for (const Domain& domain : domains_to_try(party, false)) {
    progress_[party].domain = domain;
    if (fill_quorum(party, smallest_first, [&](std::size_t wish) { try_seat(party, wish); })) return true;
    undo_to(before);
  }
  return false;
}

// Otherwise the tightest that has room for all its pods comes first, and then the roomiest of the rest.
std::vector<Trial::Domain> Trial::domains_to_try(std::size_t party, bool roomiest_first) {
  const Party& asked = parties_[party];
  if (asked.topology_key.empty() || asked.domain || asked.wishes.empty()) return {asked.domain};
  const Prospects& prospects = fleet_.prospects(asked.wishes.front().needs);
  std::vector<std::tuple<bool, std::int64_t, const std::string*>> ranked;
  for (const auto& [value, places] : fleet_.domains(asked.topology_key)) {
    std::int64_t room = 0;
    for (const Place place : places) room += prospects.nodes[place].room;
    if (!roomiest_first && asked.is_uniform && room < asked.quorum) continue;
    const bool is_by_most = roomiest_first || room < std::ssize(asked.wishes);
    ranked.emplace_back(is_by_most, is_by_most ? -room : room, &value);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& one) { return std::pair(get<0>(one), get<1>(one)); });
  std::vector<Domain> domains;
  domains.reserve(ranked.size());
  for (const auto& one : ranked) domains.emplace_back(*get<2>(one));
  return domains;
}

bool Trial::try_seat(std::size_t party, std::size_t wish) {
  const Party& asked = parties_[party];
  const auto place = best_place(fleet_, asked.wishes[wish], asked.topology_key, progress_[party].domain);
  if (place) seat_at({party, wish, *place});
  return place.has_value();
}

void Trial::seat_at(const Seat& seat) {
  Progress& made = progress_[seat.party];
  made.is_seated[seat.wish] = true;
  ++made.count;
  ++made.by_role[role_of(*pod_of(seat))];
  fleet_.take(seat.place, pod_of(seat));
  seats_.push_back(seat);
}

void Trial::undo_to(std::size_t count) {
  for (; seats_.size() > count; seats_.pop_back()) {
    const Seat& seat = seats_.back();
    Progress& made = progress_[seat.party];
    made.is_seated[seat.wish] = false;
    --made.count;
    --made.by_role[role_of(*pod_of(seat))];
    fleet_.give_back(seat.place, *pod_of(seat));
  }
}

}  // namespace gauger::gang
