#pragma once

#include <utility>

#include "gang/planner.h"

namespace gauger::gang {

// How far a pod has come.
enum class Stage { kWaiting, kReleased, kBound, kLeaving, kSucceeded, kFailed };

// It has our gate, or our scheduler's name.
bool is_ours(const Pod& pod);
// It was pinned for us to bind, which is still to do.
bool is_pinned_for_us(const Pod& pod);

// One view of a cluster's objects, and of the nodes that we have promised to pods.
class Cluster {
 public:
  explicit Cluster(bool is_watching) : is_watching_(is_watching), cache_(is_watching) {}

  void set(Pod pod);
  void remove_pod(const std::string& uid);
  void set(const Node& node);
  void remove_node(const std::string& name);
  // Nothing removes it.
  void set_claim(const std::string& id, const std::optional<VolumeClaim>& claim);
  void set_volume(const std::string& name, const std::optional<Volume>& volume);

  // An empty `node` takes the promise back.
  void promise(const std::string& uid, const std::string& node);
  bool is_promised(const std::string& uid, const std::string& node) const;
  // An empty `obstacle` lifts it.
  void hinder(const std::string& uid, const std::string& obstacle);

  // Whether more is taken of that node, which exists, than it has of something that the pod asks for.
  bool is_overfilled(const std::string& node, const Pod& pod);

  PodPointer pod(const std::string& uid) const;
  Stage stage_of(const Pod& pod) const;
  // The node that it is on, pinned to or promised. Empty if none.
  const std::string& node_of(const Pod& pod) const;
  // Why we may not give a waiting pod a node; empty if we may.
  std::string obstacle_to(const Pod& pod) const;
  // Of one that has no obstacle.
  Wish wish_of(const PodPointer& pod);

  bool is_watching() const { return is_watching_; }
  Cache& cache() { return cache_; }
  const Cache& cache() const { return cache_; }
  Fleet& fleet() { return fleet_; }
  const Fleet& fleet() const { return fleet_; }
  // With only the pods that never make room.
  Fleet& bare_fleet() { return bare_; }
  // Pods of other schedulers for which those are clearing a node, by UID.
  const std::map<std::string, PodPointer>& nominees() const { return nominees_; }

  // These count the changes to the two fleets that are not a trial's.
  std::uint64_t version() const { return version_; }
  std::uint64_t bare_version() const { return bare_version_; }
  bool has_changes() const { return cache_.has_changes() || !changed_loners_.empty(); }
  // The UIDs of our pods of no gang that have changed since the last call.
  std::set<std::string> take_changed_loners() { return std::exchange(changed_loners_, {}); }

 private:
  struct Entry {
    PodPointer pod;
    std::string promised;
    std::string obstacle;
  };
  struct ByValue {
    bool operator()(const NeedsPointer& one, const NeedsPointer& other) const { return *one < *other; }
  };

  void enter(const Entry& entry);
  void leave(const Entry& entry);
  void touch(const Pod& pod);
  void touch_claimants();
  std::string obstacle_in_claims(const Pod& pod) const;

  bool is_watching_;
  Cache cache_;
  Fleet fleet_;
  Fleet bare_;
  std::unordered_map<std::string, Entry> pods_;
  std::map<std::string, PodPointer> nominees_;
  // Those without a node that have claims.
  std::map<std::string, PodPointer> claimants_;
  std::map<std::string, VolumeClaim> claims_;
  std::map<std::string, Volume> volumes_;
  std::set<NeedsPointer, ByValue> needs_;
  std::size_t needs_in_use_ = 0;
  std::set<std::string> changed_loners_;
  std::uint64_t version_ = 0;
  std::uint64_t bare_version_ = 0;
};

}  // namespace gauger::gang
