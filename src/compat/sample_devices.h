#pragma once

#include "model/process_summary.h"
#include "model/snapshot.h"

// How the samples and the routes name, choose and relate devices.
namespace gauger::compat {

using Devices = std::vector<const Device*>;

// A slice's parent, or else the device itself.
const Device& physical_of(const Snapshot& snapshot, const Device& device);
// Each followed by its slices, and none twice.
Devices with_slices(const Snapshot& snapshot, const Devices& devices);

// Its id, and for a slice its instance too: `0`, `0/1`.
std::string short_name(const Snapshot& snapshot, const DeviceInfo& device);
// Of the device that a record names. One that has since gone has the index that was recorded.
std::optional<int> recorded_id(const Snapshot& snapshot, std::string_view uuid, std::optional<int> index);

// Those that have one of these short names or UUIDs; with no names, every physical device.
Devices choose_devices(const Snapshot& snapshot, const std::vector<std::string>& names);
// Throws NotFound, with the names that there are, unless each names a device.
void check_names(const Snapshot& snapshot, const std::vector<std::string>& names);

struct Peer {
  const Device* device;
  Link link;
};

// In the snapshot's order.
std::vector<Peer> peers_of(const Snapshot& snapshot, const Device& device);

// Those of the device and its slices, with their shares of the physical device.
std::vector<Holder> holders_of(const Snapshot& snapshot, const Device& device);

}  // namespace gauger::compat
