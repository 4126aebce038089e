#pragma once

#include "gang/objects.h"

// How gangs stand at one moment, for all that shows or records them.
namespace gauger::gang {

struct MemberStatus {
  // A held one has room kept for it. A released one has been given a node, and is not bound yet.
  enum class State { kPending, kGated, kHeld, kReleased, kBound, kRunning, kSucceeded, kFailed, kLeaving };

  std::string name;
  std::string uid;
  State state = State::kPending;
  std::string node;
  std::int64_t devices = 0;
  // Its node is given, and it has not ended.
  bool holds_devices = false;

  bool operator==(const MemberStatus&) const = default;
};

struct GangStatus {
  enum class State {
    // It lacks its PodGroup, a readable minimum, or enough pods to be tried.
    kIncomplete,
    // None of its members has a node.
    kWaiting,
    // Some hold nodes, but it or a gang of its group is short of the minimum. Their idle time is `gang_wait`.
    kPartial,
    kWhole,
    // All its members have ended.
    kEnded,
  };

  std::string namespace_name;
  // `KIND/NAME` for a controller's pods that declare no gang.
  std::string name;
  Dialect dialect = Dialect::kKoordinator;
  // Its PodGroup's, if it has one.
  std::string pod_group_uid;
  Seconds created = 0;
  // Nothing until it is initialised. `group` is sorted, and has the gang itself.
  std::optional<Rules> rules;
  bool is_once_satisfied = false;
  State state = State::kIncomplete;
  // By name.
  std::vector<MemberStatus> members;
  // Some of its pods are this scheduler's, or have been.
  bool is_ours = false;
  // One sentence; empty if nobody waits.
  std::string reason;
  // What is malformed in its declaration.
  std::string problem;

  std::string id() const { return namespace_name + "/" + name; }
  bool operator==(const GangStatus&) const = default;
};

}  // namespace gauger::gang
