#include "owners/pod_grants.h"

#include <algorithm>
#include <ranges>

#include "owners/device_ids.h"

namespace gauger::owners {
namespace {

// A portion whose device has been found.
struct Piece {
  const Portion* portion = nullptr;
  const DeviceInfo* device = nullptr;
  Share share = 0;
  std::optional<std::uint64_t> limit_bytes;
};

const DeviceInfo* device_of(const Portion& portion, std::span<const DeviceInfo> devices) {
  if (!portion.id.empty()) return device_named(portion.resource, portion.id, devices).device;
  const auto found = std::ranges::find_if(devices, [&](const DeviceInfo& one) {
    return !one.is_slice() && one.minor.value_or(one.index) == portion.minor;
  });
  return found == devices.end() ? nullptr : &*found;
}

// One that was lost before it could tell is taken for another of its model.
std::optional<std::uint64_t> memory_of(const DeviceInfo& device, const Inventory& inventory) {
  const auto& known = inventory.memory_bytes;
  if (known.contains(device.uuid)) return known.at(device.uuid);
  for (const DeviceInfo& other : inventory.devices) {
    const bool is_alike = other.model == device.model && other.profile == device.profile;
    if (is_alike && known.contains(other.uuid)) return known.at(other.uuid);
  }
  return std::nullopt;
}

// Those that cannot be found or sized are left out.
std::vector<Piece> pieces_of(std::span<const Portion> portions, const Inventory& inventory) {
  std::vector<Piece> pieces;
  for (const Portion& portion : portions) {
    Piece piece{&portion, device_of(portion, inventory.devices), portion.share, portion.memory_bytes};
    if (piece.device == nullptr) continue;
    const auto total = memory_of(*piece.device, inventory);
    if (portion.memory_bytes && portion.share < kWhole) {
      if (!total) continue;
      const Int128 part = prorate(kWhole, std::min(*portion.memory_bytes, *total), *total);
      piece.share = std::max({piece.share, static_cast<Share>(part), Share{1}});
    }
    if (!piece.limit_bytes && piece.share == kWhole) piece.limit_bytes = total;
    pieces.push_back(piece);
  }
  return pieces;
}

// HAMi's plugins offer `UUID-SLOT`, and pay no heed to which of these the kubelet chooses.
bool is_slot(const Portion& portion, const Inventory& inventory) {
  const auto uuid = std::string_view(portion.id).substr(0, portion.id.rfind('-'));
  return uuid != portion.id && std::ranges::count(inventory.devices, uuid, &DeviceInfo::uuid) > 0;
}

bool are_rivals(const Piece& one, const Piece& other) {
  return one.portion->container == other.portion->container && one.device->vendor == other.device->vendor;
}

// Where the kubelet names a real device the plugin is not HAMi's, and so a tenant has written HAMi's annotation.
// Koordinator does move a container to another device, but not to less of one. Returns whether all were believed.
bool weigh_against_kubelet(std::vector<Piece>& annotated, const std::vector<Piece>& by_kubelet) {
  const auto overruled = std::erase_if(annotated, [&](const Piece& piece) {
    return !piece.portion->minor &&
           std::ranges::any_of(by_kubelet, [&](const Piece& given) { return are_rivals(piece, given); });
  });
  std::vector<Piece> unannotated;
  for (const Piece& given : by_kubelet) {
    bool has_rival = false;
    for (Piece& piece : annotated) {
      if (!are_rivals(piece, given)) continue;
      has_rival = true;
      piece.share = std::max(piece.share, static_cast<Share>(prorate(given.share, given.device->fraction, kWhole)));
    }
    if (!has_rival) unannotated.push_back(given);
  }
  annotated.insert(annotated.end(), unannotated.begin(), unannotated.end());
  return overruled == 0;
}

std::vector<Grant> grants_of(const std::vector<Piece>& pieces) {
  struct Held {
    std::map<std::string_view, Share> by_slot;
    Share by_init = 0;
  };
  std::map<std::string_view, Held> devices;
  for (const auto& [portion, device, share, limit] : pieces) {
    Held& held = devices[device->uuid];
    Share& largest = portion->is_init ? held.by_init : held.by_slot[portion->slot];
    largest = std::max(largest, share);
  }
  std::vector<Grant> grants;
  for (const auto& [uuid, held] : devices) {
    Share together = 0;
    for (const Share share : std::views::values(held.by_slot)) together += share;
    grants.push_back({std::string(uuid), std::min(std::max(together, held.by_init), kWhole)});
  }
  return grants;
}

void give_to_containers(std::vector<PodContainer>& containers, std::vector<Piece> pieces) {
  std::ranges::stable_sort(pieces, {}, [](const Piece& piece) {
    return std::pair(piece.device->minor.value_or(piece.device->index), piece.device->instance);
  });
  for (const auto& [portion, device, share, limit] : pieces) {
    const auto container = std::ranges::find(containers, portion->container, &PodContainer::name);
    if (container == containers.end()) continue;
    auto& own = container->devices;
    if (std::ranges::count(own, device->uuid, &PodContainer::Device::uuid) == 0) own.push_back({device->uuid, limit});
  }
}

}  // namespace

std::string grant_devices(Allocation& pod, std::span<const Portion> annotated, std::span<const Portion> by_kubelet,
                          const Inventory& inventory) {
  auto pieces = pieces_of(annotated, inventory);
  const auto kubelets = pieces_of(by_kubelet, inventory);
  const bool is_whole = pieces.size() == annotated.size();
  if (!is_whole && !kubelets.empty()) pieces.clear();
  const bool is_believed = weigh_against_kubelet(pieces, kubelets);
  pod.grants = grants_of(pieces);
  give_to_containers(pod.containers, std::move(pieces));
  if (!is_whole) return "its annotations name a device that this node does not have, or that has not answered yet";
  if (!is_believed) return "it has HAMi's annotation, and its devices from another plugin";
  const bool is_hamis = std::ranges::any_of(by_kubelet, [&](const Portion& one) { return is_slot(one, inventory); });
  return is_hamis && annotated.empty() ? "it has a slice from HAMi, and no annotation says of which device" : "";
}

}  // namespace gauger::owners
