#include "owners/grants.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "owners/gres_order.h"

namespace gauger::owners {
namespace {

class Granter {
 public:
  Granter(const GresLayout& layout, const std::vector<DeviceInfo>& devices) : layout_(layout), devices_(devices) {}

  const std::vector<Grant>& grants() const { return grants_; }

  void grant_whole(const Gres& gres) {
    if (std::ssize(gres.indices) != gres.count) throw unplaced(gres);
    const auto slots = slots_of(gres.name, layout_, devices_);
    const std::string size = mig_size_of(gres.type);
    for (const int index : gres.indices) {
      const DeviceInfo& device = device_at(slots, index);
      if (!size.empty() && mig_size_of(device.profile) != size) {
        throw Error("Slurm's device " + std::to_string(index) + " is a " + printable(gres.type) + ", but " +
                    device.uuid + " is not; restart slurmd if the GPUs were repartitioned");
      }
      add(device, kWhole);
    }
  }

  // Shards and MPS are numbered as the GPUs that they are parts of.
  void grant_shared(const Gres& gres) {
    const auto slots = slots_of("gpu", layout_, devices_);
    for (const Gres::Portion& portion : gres.portions)
      add_part(device_at(slots, portion.index), portion.held, portion.of);
    if (!gres.portions.empty()) return;

    // An exclusive job has every GPU, and every shard besides.
    const auto is_held_whole = [&](int index) { return share_of(device_at(slots, index)) == kWhole; };
    if (!gres.indices.empty() && std::ranges::all_of(gres.indices, is_held_whole)) return;
    std::int64_t available = 0;
    for (const int index : gres.indices) available += parts_of(device_at(slots, index), gres.name, std::ssize(slots));
    if (gres.indices.size() != 1 && gres.count != available) throw unplaced(gres);
    for (const int index : gres.indices) add_part(device_at(slots, index), gres.count, available);
  }

 private:
  static Error unplaced(const Gres& gres) {
    return Error{"Slurm does not say which devices its " + count_of(gres.count, gres.name) +
                 " are; name the File of each device in gres.conf"};
  }

  static const DeviceInfo& device_at(const std::vector<Slot>& slots, int index) {
    if (index >= std::ssize(slots))
      throw Error("this node has no device number " + std::to_string(index) + " in Slurm");
    const Slot& slot = slots[static_cast<std::size_t>(index)];
    if (slot.device == nullptr)
      throw Error("no driver reports one device behind " + quote(slot.file) + " of gres.conf");
    return *slot.device;
  }

  // Otherwise the controller keeps no record of each file, and ignores the counts that gres.conf gives them.
  bool gpus_are_told_apart() const {
    const auto is_described = [](const GresConf::Line& line) { return !line.type.empty() || line.has_cores; };
    return layout_.conf.autodetect != "off" || std::ranges::any_of(layout_.conf.lines, is_described);
  }

  // A line's count is spread over its files, or else the node's over all GPUs.
  std::int64_t parts_of(const DeviceInfo& device, const std::string& name, std::int64_t gpus) const {
    std::int64_t total = 0;
    for (const Gres& gres : layout_.configured) total += gres.name == name ? gres.count : 0;
    for (const GresConf::Line& line : layout_.conf.lines) {
      const auto is_it = [&](const auto& files) { return device_behind(files, layout_, devices_) == &device; };
      if (line.name != name || !gpus_are_told_apart() || std::ranges::none_of(line.devices, is_it)) continue;
      total = line.count;
      gpus = std::ssize(line.devices);
    }
    if (total % gpus == 0) return total / gpus;
    throw Error("the " + name + " count of " + std::to_string(total) + " does not divide among " +
                count_of(gpus, "GPU") + "; give each a Type, and its own Count and File, in gres.conf");
  }

  Share share_of(const DeviceInfo& device) const {
    const auto grant = std::ranges::find(grants_, device.uuid, &Grant::device_uuid);
    return grant != grants_.end() ? grant->share : 0;
  }

  void add_part(const DeviceInfo& device, std::int64_t held, std::int64_t of) {
    if (held > of) throw Error("it holds " + std::to_string(held) + " parts of a GPU that has " + std::to_string(of));
    add(device, static_cast<Share>(prorate(kWhole, held, of)));
  }

  void add(const DeviceInfo& device, Share share) {
    auto grant = std::ranges::find(grants_, device.uuid, &Grant::device_uuid);
    if (grant == grants_.end()) grant = grants_.insert(grant, {device.uuid, 0});
    grant->share = std::min(kWhole, grant->share + share);
  }

  const GresLayout& layout_;
  const std::vector<DeviceInfo>& devices_;
  std::vector<Grant> grants_;
};

}  // namespace

std::vector<Grant> grants_for(const std::vector<Gres>& held, const GresLayout& layout,
                              const std::vector<DeviceInfo>& devices) {
  Granter granter(layout, devices);
  for (const Gres& gres : held) {
    if (gres.is_whole()) granter.grant_whole(gres);
  }
  for (const Gres& gres : held) {
    if (gres.is_shared()) granter.grant_shared(gres);
  }
  return granter.grants();
}

}  // namespace gauger::owners
