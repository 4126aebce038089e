#pragma once

#include "model/snapshot.h"
#include "settings/zone.h"

namespace gauger::views {

// What `ps` prints: the devices, and then who is on each.
std::string snapshot_text(const Snapshot& snapshot, const settings::Zone& zone);

// `nvidia 0`, or for a slice `nvidia 0/2`.
std::string device_label(const DeviceInfo& info);

}  // namespace gauger::views
