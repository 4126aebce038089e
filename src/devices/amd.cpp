#include "devices/amd.h"

#include <map>
#include <set>

#include "base/folder.h"
#include "devices/amd_card.h"
#include "devices/amd_identity.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

namespace fs = std::filesystem;
using State = CollectorStatus::State;

constexpr std::string_view kDriver = "amdgpu";

// Connectors, such as `card0-DP-1`, are in the same folder.
bool is_card(std::string_view name) { return name.starts_with("card") && parse_number<unsigned>(name.substr(4)); }

class AmdDriver final : public Driver {
 public:
  AmdDriver(const fs::path& sys_root, const fs::path& proc_root) : node_(std::make_shared<Node>(sys_root, proc_root)) {}

  bool simulated() const override { return false; }
  std::uint64_t errors() const override { return node_->errors; }

  Survey survey() override {
    const fs::path folder = node_->sys_root / "class/drm";
    auto names = names_in(folder);
    std::ranges::sort(names);
    if (names != names_ || !settled_) {
      names_ = std::move(names);
      list_cards(folder);
    }
    if (cards_.empty()) return {State::kAbsent, "no device under " + folder.string() + " has the amdgpu driver"};

    Survey found{State::kWorking,
                 "driver " + (node_->driver_version.empty() ? "of unknown version" : node_->driver_version)};
    if (node_->census.is_refused()) {
      found.detail += "; other users' processes are seen only if they use ROCm, so run as root, with CAP_SYS_PTRACE";
    }
    for (const auto& [bus_id, card] : cards_) found.probes.push_back(card);
    return found;
  }

 private:
  // A card that goes stays, as lost, unless another driver has taken it, as for a virtual machine.
  void list_cards(const fs::path& folder) {
    settled_ = true;
    std::set<std::string> found;
    for (const std::string& name : names_) {
      if (!is_card(name)) continue;
      const auto uevent = read_attribute(folder / name / "device/uevent");
      settled_ = settled_ && uevent;
      if (!uevent || value_in(*uevent, "DRIVER", '=') != kDriver) continue;
      if (const auto bus_id = value_in(*uevent, "PCI_SLOT_NAME", '='); !bus_id.empty()) found.emplace(bus_id);
    }
    std::erase_if(cards_, [&](const auto& entry) {
      if (found.contains(entry.first)) return false;
      settled_ = false;
      const std::string uevent = read_attribute(node_->folder_of(entry.first) / "uevent").value_or("");
      const auto driver = value_in(uevent, "DRIVER", '=');
      if (driver.empty() || driver == kDriver) return false;
      node_->places.remove(entry.first);
      ++node_->changes;
      return true;
    });
    add_cards(found);
  }

  // Without a unique id of its own, or with one that another card has too, a card is known by its place.
  void add_cards(const std::set<std::string>& bus_ids) {
    std::map<std::string, std::optional<std::string>> ids;
    std::set<std::string> seen;
    for (const std::string& bus_id : bus_ids) {
      const auto& id = ids[bus_id] = read_unique_id(node_->folder_of(bus_id));
      if (id && !seen.insert(*id).second) useless_ids_.insert(*id);
    }
    const std::size_t cards_before = cards_.size();
    for (const auto& [bus_id, id] : ids) {
      const int index = indexes_.try_emplace(bus_id, indexes_.size()).first->second;
      auto& card = cards_[bus_id];
      settled_ = settled_ && id;
      if (card && !id) continue;
      DeviceInfo info = unidentified("amd", index);
      if (id) info.uuid = useless_ids_.contains(*id) ? uuid_by_place(node_->folder_of(bus_id)) : "GPU-" + *id;
      if (node_->places.uuid_of(bus_id) == info.uuid) continue;
      info.pci_bus_id = to_upper(bus_id);
      node_->places.put(bus_id, info.uuid, PciDevice(node_->sys_root, bus_id).place());
      ++node_->changes;
      if (!card) card = std::make_shared<Card>(node_, std::move(info));
    }
    if (cards_.size() > cards_before) node_->census.take();
  }

  std::shared_ptr<Node> node_;
  // What was in the folder when the cards were last listed, and whether that left nothing to ask again.
  std::vector<std::string> names_;
  bool settled_ = false;
  // By bus id, which is also the order of AMD's own tool.
  std::map<std::string, std::shared_ptr<Card>> cards_;
  std::map<std::string, int> indexes_;
  // None, and each that two cards have ever had at once.
  std::set<std::string> useless_ids_{""};
};

}  // namespace

std::unique_ptr<Driver> open(const fs::path& sys_root, const fs::path& proc_root) {
  return std::make_unique<AmdDriver>(sys_root, proc_root);
}

}  // namespace gauger::devices::amd
