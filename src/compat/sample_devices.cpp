#include "compat/sample_devices.h"

#include "base/error.h"
#include "base/text.h"
#include "compat/device_ids.h"

namespace gauger::compat {
namespace {

bool is_named(const Snapshot& snapshot, const Device& device, std::string_view name) {
  return name == device.info.uuid || name == short_name(snapshot, device.info);
}

}  // namespace

const Device& physical_of(const Snapshot& snapshot, const Device& device) {
  const Device* parent = device.info.is_slice() ? find_device(snapshot, device.info.parent_uuid) : nullptr;
  return parent != nullptr ? *parent : device;
}

Devices with_slices(const Snapshot& snapshot, const Devices& devices) {
  Devices all;
  for (const Device& device : snapshot.devices) {
    const auto covers = [&](const Device* given) {
      return given == &device || given->info.uuid == device.info.parent_uuid;
    };
    if (std::ranges::any_of(devices, covers)) all.push_back(&device);
  }
  return all;
}

std::string short_name(const Snapshot& snapshot, const DeviceInfo& device) {
  std::string name = std::to_string(device_id(snapshot, device));
  if (device.is_slice()) name += "/" + (device.instance ? std::to_string(*device.instance) : "?");
  return name;
}

std::optional<int> recorded_id(const Snapshot& snapshot, std::string_view uuid, std::optional<int> index) {
  const Device* device = find_device(snapshot, uuid);
  return device != nullptr ? device_id(snapshot, device->info) : index;
}

Devices choose_devices(const Snapshot& snapshot, const std::vector<std::string>& names) {
  Devices chosen;
  for (const Device& device : snapshot.devices) {
    const auto names_it = [&](const std::string& name) { return is_named(snapshot, device, name); };
    if (names.empty() ? !device.info.is_slice() : std::ranges::any_of(names, names_it)) chosen.push_back(&device);
  }
  return chosen;
}

void check_names(const Snapshot& snapshot, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!choose_devices(snapshot, {name}).empty()) continue;
    std::vector<std::string> known;
    known.reserve(snapshot.devices.size());
    for (const Device& device : snapshot.devices) known.push_back(short_name(snapshot, device.info));
    throw NotFound(
        "there is no device " + quote(name) +
        (known.empty() ? ", nor any other; `gauger doctor` says why" : "; give a UUID or one of " + join(known, ", ")));
  }
}

std::vector<Peer> peers_of(const Snapshot& snapshot, const Device& device) {
  const auto& links = physical_of(snapshot, device).facts.links;
  std::vector<Peer> peers;
  for (const Device& other : snapshot.devices) {
    const auto link = std::ranges::find(links, other.info.uuid, &Link::peer_uuid);
    if (link != links.end()) peers.push_back({&other, *link});
  }
  return peers;
}

std::vector<Holder> holders_of(const Snapshot& snapshot, const Device& device) {
  std::vector<Holder> holders;
  for (const Device* part : with_slices(snapshot, {&device})) {
    for (const Tenant& tenant : part->tenants) {
      auto holder = std::ranges::find(holders, tenant.run.key, &Holder::run_key);
      if (holder == holders.end()) holder = holders.insert(holder, {tenant.run.key, tenant.run.owner});
      holder->share += static_cast<Share>(prorate(tenant.share, part->info.fraction, kWhole));
    }
  }
  return holders;
}

}  // namespace gauger::compat
