#pragma once

#include "model/cluster.h"

// Snapshots on their way to a hub, and from it.
namespace gauger::wire {

inline constexpr std::size_t kMostSnapshotBytes = std::size_t{4} << 20;
// For a snapshot that does not say when the next will come.
inline constexpr Duration kUsualSnapshotInterval = std::chrono::seconds{15};

struct ShippedSnapshot {
  Snapshot snapshot;
  // The time until the next.
  Duration interval = kUsualSnapshotInterval;
};

// The whole snapshot, with `snapshot_interval_seconds`.
std::string shipped_snapshot_json(const Snapshot& snapshot, Duration interval);
// Throws a UsageError that says what is wrong with it.
ShippedSnapshot shipped_snapshot_from_json(std::string_view text);

// As a hub's `ps` shows it.
std::string cluster_json(const ClusterSnapshot& cluster);
// Throws an Error if the text is not that.
ClusterSnapshot cluster_from_json(std::string_view text);

}  // namespace gauger::wire
