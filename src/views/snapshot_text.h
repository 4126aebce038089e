#pragma once

#include "model/cluster.h"
#include "settings/zone.h"

namespace gauger::views {

// What `ps` prints: the devices, and then who is on each.
std::string snapshot_text(const Snapshot& snapshot, const settings::Zone& zone);
// The same for a hub's nodes.
std::string cluster_text(const ClusterSnapshot& cluster, const settings::Zone& zone);

// `nvidia 0`, or for a slice `nvidia 0/2`.
std::string device_label(const DeviceInfo& info);
// Of a device with unified memory.
std::string headroom_of(const Device& device);
// Its job, pod or container; empty for a user's own work.
std::string work_of(const Run& run);
// The largest first. `devices` are the one that it holds and that one's slices.
std::vector<const Process*> processes_of(const Tenant& tenant, std::span<const Device> devices);

}  // namespace gauger::views
