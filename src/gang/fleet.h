#pragma once

#include <array>
#include <set>
#include <unordered_map>

#include "gang/cache.h"
#include "model/share.h"

namespace gauger::gang {

using NeedsPointer = std::shared_ptr<const Needs>;
// A node's place in a Fleet.
using Place = std::size_t;

// The first reason that a node does not take a pod.
enum class Fit {
  kFits,
  kLacksDevices,
  kLacksCpu,
  kLacksMemory,
  kLacksOther,
  kFull,
  kPortTaken,
  kFailedDevice,
  kTainted,
  kCordoned,
  kUnmatched,
  kGone
};

// How every node stands to one kind of pod.
struct Prospects {
  // The tightest fit is the least.
  struct Rank {
    std::int64_t free_devices = 0;
    std::int64_t free_cpu = 0;
    Place place = 0;

    auto operator<=>(const Rank&) const = default;
  };
  struct Prospect {
    Fit fit = Fit::kGone;
    // How many such pods it would take.
    std::int64_t room = 0;
    Rank rank;
  };

  // By place.
  std::vector<Prospect> nodes;
  std::set<Rank> fitting;
  std::int64_t room = 0;
  std::array<std::int64_t, static_cast<std::size_t>(Fit::kGone) + 1> tally{};
};

// The nodes, and what is taken of them. A pod may be on a node that is not known, and may overfill one.
class Fleet {
 public:
  // False if it was no news.
  bool set(const Node& node);
  bool remove(const std::string& name);

  Place place_of(const std::string& name);
  // Null if there is no such node.
  const Node* find(const std::string& name) const;
  const Node& node_at(Place place) const { return slots_[place].node.value(); }
  const std::vector<PodPointer>& pods_at(Place place) const { return slots_[place].pods; }
  // Less than 0 if it is overfilled.
  Int128 free_at(Place place, std::string_view resource) const;

  void take(Place place, const PodPointer& pod);
  void give_back(Place place, const Pod& pod);

  // Only the nodes that have changed since the last call with these needs are looked at again. The result holds until
  // the next call. It knows nothing of aversions.
  const Prospects& prospects(const NeedsPointer& needs);
  // The nodes by their value of a label.
  const std::map<std::string, std::vector<Place>>& domains(const std::string& key);
  // The label values that the pod's aversions, and those of others to it, keep it from.
  std::map<std::string, std::set<std::string>> barred_to(const Pod& pod) const;

 private:
  struct Slot {
    std::string name;
    std::optional<Node> node;
    std::map<std::string, Int128, std::less<>> taken;
    std::vector<PodPointer> pods;
    std::int64_t free_devices = 0;
  };
  struct Memo {
    NeedsPointer needs;
    Prospects prospects;
    // How many changes it has seen.
    std::optional<std::uint64_t> seen;
    std::uint64_t last_use = 0;
  };
  using Residents = std::unordered_map<std::string, std::map<const Pod*, Place>>;

  Prospects::Prospect judge(const Needs& needs, Place place) const;
  void reconsider(Memo& memo, Place place) const;
  void note_change(Place place);

  std::vector<Slot> slots_;
  std::unordered_map<std::string, Place> places_;
  std::vector<Place> vacant_;
  // By namespace: all pods, and those with aversions, which are under "" if these reach beyond their own.
  Residents residents_;
  Residents averse_;

  std::unordered_map<const Needs*, Memo> memos_;
  std::uint64_t uses_ = 0;
  // The latest changes, and how many came before them.
  std::vector<Place> changes_;
  std::uint64_t forgotten_ = 0;
  std::map<std::string, std::map<std::string, std::vector<Place>>> domains_;
};

}  // namespace gauger::gang
