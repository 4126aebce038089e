#pragma once

#include <span>

#include "gang/fleet.h"

namespace gauger::gang {

// A pod that could be given a node.
struct Wish {
  PodPointer pod;
  // Its own with its volumes'. Pods with equal needs share the pointer.
  NeedsPointer needs;
};

// What one gang, or one lone pod, asks of the planner.
struct Party {
  std::string gang;
  // The largest first.
  std::vector<Wish> wishes;
  // So many of them must have nodes, or none may.
  std::int64_t quorum = 1;
  std::map<std::string, std::int64_t> quorum_by_role;
  std::string topology_key;
  // That label's value where its members already are.
  std::optional<std::string> domain;
  // All its wishes have the same needs.
  bool is_uniform = true;
};

// False if they surely do not fit. It is quick.
bool may_fit(Fleet& fleet, std::span<const Party> parties);

// Room that is taken of a fleet for some parties, and given back when this ends.
class Trial {
 public:
  struct Seat {
    std::size_t party = 0;
    std::size_t wish = 0;
    Place place = 0;
  };

  Trial(Fleet& fleet, std::span<const Party> parties);
  // NOLINTNEXTLINE(bugprone-exception-escape): a fleet that cannot be put back is of no more use.
  ~Trial() { undo_to(0); }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // Seats every quorum, or nobody.
  bool seat_quorums();
  // After that: as many more as fit.
  void seat_the_rest();
  // As much of each quorum as fits.
  void seat_what_fits();
  // Every quorum, also where it does not fit yet: on the nodes of `bare`, the same fleet without the pods that will
  // end, that are nearest to having the room.
  void reserve(Fleet& bare);

  // Runs `action` while its room is not taken.
  void lifted(const auto& action) {
    for (const Seat& seat : seats_) fleet_.give_back(seat.place, *pod_of(seat));
    action();
    for (const Seat& seat : seats_) fleet_.take(seat.place, pod_of(seat));
  }

  const std::vector<Seat>& seats() const { return seats_; }
  const PodPointer& pod_of(const Seat& seat) const { return parties_[seat.party].wishes[seat.wish].pod; }

 private:
  using Domain = std::optional<std::string>;
  struct Progress {
    std::vector<bool> is_seated;
    std::int64_t count = 0;
    std::map<std::string, std::int64_t> by_role;
    Domain domain;
  };

  // Gives each wish that the quorum still lacks to `seat`, until it is met. Returns whether it is.
  bool fill_quorum(std::size_t party, bool smallest_first, const auto& seat);
  bool seat_quorum(std::size_t party, bool smallest_first);
  std::vector<Domain> domains_to_try(std::size_t party, bool roomiest_first);
  void reserve_for(std::size_t party, Trial& on_bare);
  bool try_seat(std::size_t party, std::size_t wish);
  void seat_at(const Seat& seat);
  void undo_to(std::size_t count);

  Fleet& fleet_;
  std::span<const Party> parties_;
  std::vector<Progress> progress_;
  std::vector<Seat> seats_;
};

}  // namespace gauger::gang
