#pragma once

#include "model/snapshot.h"

// Many nodes at one moment.
namespace gauger {

struct Presence {
  std::string name;
  // When its latest snapshot came, by the clock of whoever took it in.
  Instant last_heard;
  // That was too long ago for anything in it to be shown as the present.
  bool silent = false;
};

// Of a node as it sees itself.
inline Presence presence_of(const Snapshot& snapshot) { return {snapshot.node, snapshot.time}; }

struct NodeSnapshot {
  Presence presence;
  // A silent node's says only which devices it had.
  Snapshot snapshot;
};

struct ClusterSnapshot {
  Instant time;
  bool simulated = false;
  // By name.
  std::vector<NodeSnapshot> nodes;
};

struct HolderDigest {
  Owner owner;
  std::string job_name;

  bool operator==(const HolderDigest&) const = default;
};

// A physical device, with the holders of its slices too.
struct DeviceDigest {
  enum class State { kUnknown, kHeld, kFree, kDown };

  std::string uuid;
  int index = 0;
  std::string model;
  State state = State::kUnknown;
  Health health = Health::kUnknown;
  std::optional<double> utilization_ratio;
  std::optional<double> memory_ratio;
  std::optional<double> power_watts;
  std::vector<Incident> incidents;
  std::vector<HolderDigest> holders;

  bool is_troubled() const { return health > Health::kHealthy || !incidents.empty(); }
};

// The little of a snapshot that a view of the whole cluster needs.
struct NodeDigest {
  Presence presence;
  std::vector<DeviceDigest> devices;
  std::vector<CollectorStatus> failing_collectors;

  bool is_troubled() const {
    return presence.silent || !failing_collectors.empty() || std::ranges::any_of(devices, &DeviceDigest::is_troubled);
  }
};

struct ClusterDigest {
  Instant time;
  bool simulated = false;
  // By name.
  std::vector<NodeDigest> nodes;
};

struct NodeEvent {
  std::string node;
  Event event;
};

}  // namespace gauger
