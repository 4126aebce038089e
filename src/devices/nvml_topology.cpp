#include "devices/nvml_topology.h"

#include <algorithm>

#include "devices/pci_address.h"

namespace gauger::devices::nvml {
namespace {

// How long a GPU counts as warming up for the sake of a peer, which may have hung.
constexpr Duration kPeerPatience = std::chrono::seconds{1};

Path path_of(std::optional<Topology> level) {
  if (!level) return Path::kUnknown;
  switch (*level) {
    case Topology::kInternal:
      return Path::kBoard;
    case Topology::kSingle:
      return Path::kSwitch;
    case Topology::kMultiple:
      return Path::kSwitches;
    case Topology::kHostbridge:
      return Path::kHostBridge;
    case Topology::kNode:
      return Path::kNumaNode;
    case Topology::kSystem:
      return Path::kSystem;
  }
  return Path::kUnknown;
}

int links_to(const Wiring& wiring, std::optional<std::uint64_t> address) {
  return static_cast<int>(std::ranges::count_if(wiring.links, [&](const NvLink& link) {
    return link.state == NvLink::State::kActive && address && link.far_address == address;
  }));
}

}  // namespace

void Roster::enrol(const DeviceInfo& gpu, Device handle, bool mig, Duration now) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = members_.try_emplace(gpu.uuid);
  Member& member = entry->second;
  if (is_new) member.listed_at = now;
  member.index = gpu.index;
  member.handle = handle;
  member.address = pci_address_in(gpu.pci_bus_id);
  member.mig = mig;
}

void Roster::remove(const std::string& uuid) {
  const std::lock_guard lock(mutex_);
  members_.erase(uuid);
  for (auto& [other, member] : members_) member.paths.erase(uuid);
}

void Roster::set_wiring(const std::string& uuid, const Wiring& wiring) {
  const std::lock_guard lock(mutex_);
  if (const auto found = members_.find(uuid); found != members_.end()) found->second.wiring = wiring;
}

void Roster::trace_paths(Visit& visit, const std::string& uuid) {
  std::unique_lock lock(mutex_);
  if (!members_.contains(uuid)) return;
  const Member self = members_.at(uuid);
  std::vector<std::pair<std::string, Device>> peers;
  for (const auto& [other, peer] : members_) {
    const auto known = self.paths.find(other);
    if (other != uuid && (known == self.paths.end() || known->second == Path::kUnknown)) {
      peers.emplace_back(other, peer.handle);
    }
  }
  for (const auto& [other, handle] : peers) {
    lock.unlock();
    Topology level{};
    const int code = visit.api().common_ancestor(self.handle, handle, &level);
    const Path path = path_of(visit.answer(code, level));
    lock.lock();
    if (!members_.contains(uuid) || !members_.contains(other)) continue;
    Path& known = members_.at(uuid).paths[other];
    if (path != Path::kUnknown) known = path;
    members_.at(other).paths[uuid] = known;
  }
}

std::vector<Link> Roster::links_of(const std::string& uuid) const {
  const std::lock_guard lock(mutex_);
  const auto found = members_.find(uuid);
  if (found == members_.end()) return {};
  const Member& self = found->second;
  std::vector<Link> links;
  for (const auto& [other, peer] : members_) {
    if (other == uuid) continue;
    Link& link = links.emplace_back(Link{.peer_uuid = other});
    if (self.paths.contains(other)) link.path = self.paths.at(other);
    if (self.wiring) link.direct_links = links_to(*self.wiring, peer.address);
    // NVML does not say which switch, so all that are on one are taken to reach each other.
    if (link.direct_links == 0 && self.wiring && peer.wiring) {
      link.direct_links = std::min(self.wiring->switch_links, peer.wiring->switch_links);
    }
  }
  std::ranges::sort(links, {}, [&](const Link& link) { return members_.at(link.peer_uuid).index; });
  return links;
}

bool Roster::awaits_news(const std::string& uuid, Duration now) const {
  const std::lock_guard lock(mutex_);
  const auto self = members_.find(uuid);
  return self != members_.end() && std::ranges::any_of(members_, [&](const auto& entry) {
           const auto& [other, peer] = entry;
           const Duration met_at = std::max(peer.listed_at, self->second.listed_at);
           return other != uuid && now - met_at < kPeerPatience && (!peer.wiring || !peer.paths.contains(uuid));
         });
}

Figure Roster::links_down(const std::string& uuid, bool on_fabric) const {
  const std::lock_guard lock(mutex_);
  const auto found = members_.find(uuid);
  if (found == members_.end() || found->second.mig || !found->second.wiring) return std::nullopt;
  const auto& links = found->second.wiring->links;
  const auto is_unknown = [](const NvLink& link) { return link.state == NvLink::State::kUnknown; };
  if (std::ranges::all_of(links, is_unknown)) return std::nullopt;
  // A card that has no bridge fitted shows all of its links as inactive.
  if (!on_fabric && std::ranges::none_of(links, &NvLink::seen_active)) return 0;

  const bool switched = on_fabric || std::ranges::any_of(links, &NvLink::to_switch);
  // MIG turns off a GPU's links, and so the other ends too.
  const auto may_lead_to_mig = [&](const NvLink& link) {
    return !switched && std::ranges::any_of(members_, [&](const auto& entry) {
      return entry.second.mig && (!link.far_address || link.far_address == entry.second.address);
    });
  };
  return std::ranges::count_if(
      links, [&](const NvLink& link) { return link.state == NvLink::State::kInactive && !may_lead_to_mig(link); });
}

}  // namespace gauger::devices::nvml
