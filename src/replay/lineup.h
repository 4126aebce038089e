#pragma once

#include <set>
#include <unordered_map>

#include "replay/pods.h"

namespace gauger::replay {

// The pods that wait for a fleet or are on it. Each round of the dispatcher goes through all that it knows, so of
// those that ask for the same it is told only of the first few: one more than the free GPUs could hold. The rest could
// not start in that round, so nothing is decided otherwise.
class Lineup {
 public:
  struct Placement {
    PodId pod = 0;
    std::string node;
  };

  Lineup(const Nodes& nodes, const std::vector<Pod>& pods, std::optional<Seconds> reserve_after);

  // Lone pods are tried in order of creation, and gangs in that of their ids.
  void add_alone(PodId id, Seconds created);
  void add_gang(PodId first, std::size_t count, Seconds created);
  // One that is placed, or waits alone.
  void remove(PodId id);

  std::vector<Placement> place(Seconds now);

 private:
  struct Entry {
    Seconds created = 0;
    PodId first = 0;
    bool is_gang = false;

    auto operator<=>(const Entry&) const = default;
  };
  struct Line {
    Room room = 0;
    std::set<Entry> told;
    std::set<Entry> untold;
  };
  // By the room of each pod.
  using Lines = std::map<std::vector<Room>, Line>;

  void add(const Entry& entry, std::size_t count);
  void tell_of(const Entry& entry, std::size_t count);
  // False if no entry begins with that pod.
  bool strike(PodId first);

  const std::vector<Pod>& pods_;
  gang::Dispatcher dispatcher_;
  Room free_;
  Lines lines_;
  std::unordered_map<PodId, std::pair<Lines::iterator, Entry>> waiting_;
};

}  // namespace gauger::replay
