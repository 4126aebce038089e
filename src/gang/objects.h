#pragma once

#include <memory>

#include "base/time.h"
#include "gang/needs.h"

// What is kept of a cluster's objects. Nothing here changes with a heartbeat, so an equal one is no news.
namespace gauger::gang {

inline constexpr std::string_view kSchedulerName = "gauger";
inline constexpr std::string_view kGate = "gauger/gang";
// Annotations. The first is a user's, on a pod or a PodGroup; the other two are the scheduler's, on a pod.
inline constexpr std::string_view kTopologyKey = "gauger/topology-key";
inline constexpr std::string_view kPinnedTo = "gauger/pinned-to";
inline constexpr std::string_view kReleasedWith = "gauger/released-with";
inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";

// The ways to declare a gang. A pod that uses several is in the first.
enum class Dialect { kNative, kWorkload, kOldSig, kSig, kLightweight, kKoordinator, kVolcano, kKai, kController };

// Whether its settings are on the pods, and not in an object.
constexpr bool is_declared_on_pods(Dialect dialect) {
  return dialect == Dialect::kLightweight || dialect == Dialect::kKoordinator;
}

struct Rules {
  enum class Policy { kOnceSatisfied, kOnlyWaiting, kWaitingAndRunning };

  // It may be 0 or less.
  std::int64_t min = 1;
  // At least `min`.
  std::int64_t total = 1;
  // Volcano's tasks and KAI's subgroups.
  std::map<std::string, std::int64_t> min_by_role;
  bool is_strict = true;
  Duration wait = std::chrono::minutes{10};
  Policy policy = Policy::kOnceSatisfied;
  // The `NAMESPACE/NAME` of the gangs that it starts with, as it lists them.
  std::vector<std::string> group;
  // A node label of which all its members have one value.
  std::string topology_key;
  // A hard constraint that we do not implement, by its field.
  std::string unsupported;

  bool operator==(const Rules&) const = default;
};

struct Membership {
  Dialect dialect = Dialect::kKoordinator;
  // Within the pod's namespace.
  std::string gang;
  // The PodGroup's name, where that is not the gang's: the replicas of a Workload's group share one.
  std::string definition;
  std::string role;
  // What the pod itself declares, if its dialect lets it and its `min` can be read.
  std::optional<Rules> rules;
  // Its own kTopologyKey, for a PodGroup that has none.
  std::string topology_key;
  // What is malformed in all that, with the key and what was done about it.
  std::string problem;

  bool operator==(const Membership&) const = default;
};

struct Pod {
  enum class Phase { kPending, kRunning, kSucceeded, kFailed };

  std::string uid;
  std::string namespace_name;
  std::string name;
  Seconds created = 0;
  std::int32_t priority = 0;
  Labels labels;
  std::optional<Membership> membership;
  // `KIND/NAME` of its nearest controller.
  std::string controller;

  Needs needs;
  // The names of its PersistentVolumeClaims, those of ephemeral volumes too.
  std::vector<std::string> claims;
  // Why we may not place it: a hard constraint that we do not implement, or a quantity that cannot be read, by its
  // field.
  std::string unsupported;
  // `activeDeadlineSeconds`.
  std::optional<Seconds> lifetime;

  std::string scheduler_name;
  std::vector<std::string> gates;
  std::string node;
  std::string nominated_node;
  // From kPinnedTo, once kGate is gone.
  std::string pinned_node;
  // From kReleasedWith.
  std::vector<std::string> released_with;
  Phase phase = Phase::kPending;
  // `status.startTime`.
  std::optional<Seconds> started;
  bool is_being_deleted = false;
  // The reason and the message of its condition PodScheduled, while that is false.
  std::string unscheduled_reason;
  std::string unscheduled_message;

  bool has_ended() const { return phase == Phase::kSucceeded || phase == Phase::kFailed; }
  // It is part of its node, and never makes room.
  bool is_permanent() const { return controller.starts_with("DaemonSet/") || controller.starts_with("Node/"); }
  bool operator==(const Pod&) const = default;
};

struct Node {
  std::string name;
  Labels labels;
  // `pods` is among them.
  Resources allocatable;
  std::vector<Taint> taints;
  bool is_cordoned = false;
  // By the condition that an agent sets.
  bool has_failed_device = false;

  bool operator==(const Node&) const = default;
};

// Of any dialect. A Workload is one for each of its groups.
struct PodGroup {
  Dialect dialect = Dialect::kSig;
  std::string namespace_name;
  std::string name;
  std::string uid;
  Seconds created = 0;
  // Nothing if its minimum cannot be read.
  std::optional<Rules> rules;
  std::string problem;

  bool operator==(const PodGroup&) const = default;
};

struct VolumeClaim {
  std::string namespace_name;
  std::string name;
  // Empty until it is bound.
  std::string volume;
  // ReadWriteOncePod.
  bool is_exclusive = false;
  bool is_being_deleted = false;

  bool operator==(const VolumeClaim&) const = default;
};

struct Volume {
  std::string name;
  // Its required `nodeAffinity`.
  std::optional<NodeTerms> nodes;

  bool operator==(const Volume&) const = default;
};

}  // namespace gauger::gang
