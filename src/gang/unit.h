#pragma once

#include "gang/cluster.h"

namespace gauger::gang {

// What starts together or not at all: a group of gangs, a gang, or a lone pod.
struct Unit {
  struct Order {
    // One that is left partial goes first.
    bool is_unstarted = true;
    std::int64_t negated_priority = 0;
    Seconds created = 0;
    std::uint64_t arrival = 0;
    std::string id;

    auto operator<=>(const Order&) const = default;
  };
  struct Hindered {
    std::string gang;
    PodPointer pod;
    // Empty if it has none of its own.
    std::string obstacle;
  };

  Order order;
  // For a sentence.
  std::string name;
  std::vector<Party> parties;
  // The waiting pods that it answers for. A gang that it merely waits for has a unit of its own.
  std::vector<Hindered> waiting;
  // Its members that have nodes.
  std::vector<PodPointer> placed;
  // Why it is not tried, if so.
  std::string incomplete;
  Seconds waiting_since = 0;
  // How long it may hold part of its room. Nothing if it is Strict.
  std::optional<Duration> may_hold;
  // The longest of its pods', if all have one.
  std::optional<Seconds> lifetime;
  // Its policy would not count the first of its pods to be bound towards the rest.
  bool needs_companions = false;

  // Kept for the dispatcher: whether it would fit the bare fleet, as of that fleet's version.
  mutable std::optional<std::pair<std::uint64_t, bool>> could_ever_fit;
};

// Whether it, or a gang that it shares its group with, has a member that is released, bound or has succeeded.
bool is_once_satisfied(const Cluster& cluster, const Gang& gang);

// Nothing if none of its pods waits for us, or if another gang of its group stands for it.
std::optional<Unit> unit_of(Cluster& cluster, const Gang& gang);
std::optional<Unit> unit_of_loner(Cluster& cluster, const PodPointer& pod);

}  // namespace gauger::gang
