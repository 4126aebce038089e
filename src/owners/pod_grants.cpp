#include "owners/pod_grants.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <set>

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

// Under any other plugin a container has what the kubelet gave it, however little an annotation says.
void raise_to_kubelets(std::vector<Piece>& annotated, const std::vector<Piece>& by_kubelet) {
  for (Piece& piece : annotated) {
    for (const Piece& given : by_kubelet) {
      if (given.portion->container != piece.portion->container) continue;
      piece.share = std::max(piece.share, static_cast<Share>(prorate(given.share, given.device->fraction, kWhole)));
    }
  }
}

// One pod may have containers of two plugins, and an annotation speaks only for its own.
void add_unannotated(std::vector<Piece>& annotated, const std::vector<Piece>& by_kubelet) {
  std::set<std::string_view> containers;
  for (const Piece& piece : annotated) containers.insert(piece.portion->container);
  std::ranges::copy_if(by_kubelet, std::back_inserter(annotated),
                       [&](const Piece& given) { return !containers.contains(given.portion->container); });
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
  raise_to_kubelets(pieces, kubelets);
  if (!is_whole && !kubelets.empty()) pieces.clear();
  add_unannotated(pieces, kubelets);
  pod.grants = grants_of(pieces);
  give_to_containers(pod.containers, std::move(pieces));
  if (!is_whole) return "its annotations name a device that this node does not have, or that has not answered yet";
  const bool is_hamis = std::ranges::any_of(by_kubelet, [&](const Portion& one) { return is_slot(one, inventory); });
  return is_hamis && annotated.empty() ? "it has a slice from HAMi, and no annotation says of which device" : "";
}

}  // namespace gauger::owners
