#include "owners/gres_order.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

using Devices = std::vector<DeviceInfo>;

struct DeviceFile {
  std::string_view vendor;
  std::string_view prefix;
};

constexpr auto kDeviceFiles =
    std::to_array<DeviceFile>({{"nvidia", "nvidia"}, {"ascend", "davinci"}, {"amd", "renderD"}});

template <class Predicate>
const DeviceInfo* only(const Devices& devices, Predicate matches) {
  return std::ranges::count_if(devices, matches) == 1 ? &*std::ranges::find_if(devices, matches) : nullptr;
}

std::int64_t configured_count(const std::string& name, const GresLayout& layout) {
  std::int64_t count = 0;
  for (const Gres& gres : layout.configured) count += gres.name == name ? gres.count : 0;
  return count;
}

// slurmd takes the types in the order of the node's line in slurm.conf, and for each the files in the order of
// gres.conf, as many as that line asks for.
std::vector<Slot> listed_slots(const std::string& name, const GresLayout& layout, const Devices& devices) {
  std::vector<std::pair<std::string, Slot>> unused;
  for (const GresConf::Line& line : layout.conf.lines) {
    if (line.name != name) continue;
    for (const auto& files : line.devices) {
      unused.emplace_back(line.type, Slot{device_behind(files, layout, devices), files.front()});
    }
  }
  std::vector<Slot> slots;
  for (const Gres& gres : layout.configured) {
    for (std::int64_t taken = 0; gres.name == name && taken < gres.count; ++taken) {
      const auto next =
          std::ranges::find_if(unused, [&](auto& file) { return gres.type.empty() || file.first == gres.type; });
      if (next == unused.end()) return slots;
      slots.push_back(std::move(next->second));
      unused.erase(next);
    }
  }
  return slots;
}

// With AutoDetect a type is any part of the driver's name for the model.
bool has_type(const DeviceInfo& device, const std::string& type) {
  if (const std::string size = mig_size_of(type); !size.empty()) return mig_size_of(device.profile) == size;
  std::string model = to_lower(device.model);
  std::ranges::replace(model, ' ', '_');
  return model.find(type) != std::string::npos;
}

// NVML offers a partitioned GPU's instances in place of the GPU.
std::vector<Slot> all_detected(const Devices& devices, const std::string& autodetect) {
  const bool with_mig = autodetect == "nvml";
  const bool amd = autodetect == "rsmi";
  std::vector<Slot> slots;
  for (const DeviceInfo& device : devices) {
    const bool partitioned = std::ranges::count(devices, device.uuid, &DeviceInfo::parent_uuid) > 0;
    if (device.vendor != (amd ? "amd" : "nvidia") || (with_mig ? partitioned : device.is_slice())) continue;
    if (!device.minor) throw Error("the driver gives no minor number for " + device.uuid);
    slots.push_back({&device, (amd ? "/dev/dri/renderD" : "/dev/nvidia") + std::to_string(*device.minor)});
  }
  return slots;
}

// slurmd sorts what it detects by device file. With NVML it then sorts by the driver's index, which for a MIG instance
// is its place within its GPU.
std::vector<Slot> detected_slots(const GresLayout& layout, const Devices& devices) {
  const bool nvml = layout.conf.autodetect == "nvml";
  const auto wanted = configured_count("gpu", layout);
  std::vector<Slot> slots = all_detected(devices, layout.conf.autodetect);
  if (std::ssize(slots) > wanted) {
    const std::vector<Slot> listed = listed_slots("gpu", layout, devices);
    std::erase_if(slots, [&](const Slot& slot) {
      if (std::ssize(listed) == wanted) return std::ranges::count(listed, slot.device, &Slot::device) == 0;
      return std::ranges::none_of(layout.configured,
                                  [&](auto& gres) { return gres.name == "gpu" && has_type(*slot.device, gres.type); });
    });
  }

  const auto driver_index = [&](const Slot& slot) -> std::ptrdiff_t {
    if (!slot.device->is_slice()) return slot.device->index;
    return std::ranges::count(devices.data(), slot.device, slot.device->parent_uuid, &DeviceInfo::parent_uuid);
  };
  std::ranges::sort(slots, {}, [](const Slot& slot) { return std::pair(slot.device->minor, slot.device->instance); });
  if (nvml) std::ranges::stable_sort(slots, {}, driver_index);
  if (nvml || layout.conf.autodetect == "nvidia") return slots;

  // Any other way of detecting gives one of those two orders.
  if (std::ranges::is_sorted(slots, {}, driver_index) && std::ranges::none_of(devices, &DeviceInfo::is_slice))
    return slots;
  throw Error("the order of GPUs under AutoDetect=" + printable(layout.conf.autodetect) +
              " is not known; set AutoDetect=nvml in gres.conf, or list each File");
}

}  // namespace

std::string mig_size_of(std::string_view type) {
  const auto mark = type.find("g.");
  if (mark == std::string_view::npos || mark == 0 || !is_digit(type[mark - 1])) return {};
  return std::string(type.substr(mark - 1, 3));
}

const DeviceInfo* device_behind(const std::vector<std::string>& files, const GresLayout& layout,
                                const Devices& devices) {
  const DeviceInfo* whole = nullptr;
  for (const std::string& file : files) {
    const std::string name = std::filesystem::path(file).filename();
    if (const auto capability = number_after("nvidia-cap", name)) {
      const auto mig = layout.mig_minors.find(*capability);
      if (mig == layout.mig_minors.end()) return nullptr;
      return only(devices, [&](const DeviceInfo& device) {
        return device.vendor == "nvidia" && device.is_slice() && device.minor == mig->second.gpu_minor &&
               device.instance == mig->second.gpu_instance;
      });
    }
    for (const DeviceFile& kind : kDeviceFiles) {
      const auto minor = number_after(kind.prefix, name);
      if (!minor) continue;
      whole = only(devices, [&](const DeviceInfo& device) {
        return device.vendor == kind.vendor && !device.is_slice() && device.minor == minor;
      });
    }
  }
  return whole;
}

std::vector<Slot> slots_of(const std::string& name, const GresLayout& layout, const Devices& devices) {
  const bool detected = name == "gpu" && layout.conf.autodetect != "off";
  std::vector<Slot> slots = detected ? detected_slots(layout, devices) : listed_slots(name, layout, devices);
  const auto wanted = configured_count(name, layout);
  if (std::ssize(slots) == wanted) return slots;
  throw Error("Slurm gives this node " + count_of(wanted, to_upper(name)) + ", but " +
              (detected ? "the driver shows " : "gres.conf has files for ") + std::to_string(slots.size()) +
              "; name the File of each in gres.conf");
}

}  // namespace gauger::owners
