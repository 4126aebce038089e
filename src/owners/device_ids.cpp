#include "owners/device_ids.h"

#include <algorithm>

#include "base/text.h"
#include "owners/gres_conf.h"

namespace gauger::owners {
namespace {

template <class Test>
const DeviceInfo* device_that(std::span<const DeviceInfo> devices, Test test) {
  const auto found = std::ranges::find_if(devices, test);
  return found == devices.end() ? nullptr : &*found;
}

const DeviceInfo* device_with_minor(std::span<const DeviceInfo> devices, std::string_view vendor,
                                    std::optional<int> minor, std::optional<int> instance = std::nullopt) {
  return device_that(devices, [&](const DeviceInfo& device) {
    return minor && device.vendor == vendor && device.minor == minor && device.instance == instance;
  });
}

NamedDevice named_by_gke(std::string_view id, std::span<const DeviceInfo> devices) {
  const auto parts = split(id, '/');
  std::optional<int> instance;
  std::string replica;
  for (const std::string_view part : std::span(parts).subspan(1)) {
    if (const auto number = number_after("vgpu", part)) {
      replica = std::to_string(*number);
    } else if (instance = number_after("gi", part); !instance) {
      return {};
    }
  }
  return {device_with_minor(devices, "nvidia", number_after("nvidia", parts.front()), instance), replica};
}

// NVML writes the domain with eight digits, and sysfs with four.
bool is_same_bus(std::string_view ours, std::string_view theirs) {
  constexpr std::size_t kShortForm = std::string_view("0000:00:00.0").size();
  return theirs.size() == kShortForm && to_lower(ours).ends_with(to_lower(theirs));
}

}  // namespace

NamedDevice device_named(std::string_view resource, std::string_view id, std::span<const DeviceInfo> devices) {
  std::string replica;
  if (const auto mark = id.find("::"); mark != std::string_view::npos) {
    replica = id.substr(mark + 2);
    id = id.substr(0, mark);
  }
  if (const auto* device = device_that(devices, [&](const DeviceInfo& one) { return one.uuid == id; })) {
    return {device, replica};
  }
  if (id.starts_with("nvidia")) return named_by_gke(id, devices);
  // Plugins for network cards and for pass-through use PCI addresses too.
  if (resource.starts_with("amd.com/")) {
    return {device_that(devices, [&](const DeviceInfo& one) { return is_same_bus(one.pci_bus_id, id); }), replica};
  }
  if (resource.starts_with("huawei.com/Ascend")) {
    const std::string prefix = std::string(resource.substr(resource.find('/') + 1)) + "-";
    return {device_with_minor(devices, "ascend", number_after(prefix, id)), replica};
  }
  // NVIDIA's plugin may be set to name GPUs by their index.
  const auto index = resource.starts_with("nvidia.com/") ? parse_number<int>(id) : std::nullopt;
  return {device_that(
              devices,
              [&](const DeviceInfo& one) { return one.vendor == "nvidia" && !one.is_slice() && one.index == index; }),
          replica};
}

std::string_view replicated_id(std::string_view id) {
  const auto mark = id.starts_with("nvidia") ? id.rfind("/vgpu") : id.find("::");
  return mark == std::string_view::npos ? std::string_view{} : id.substr(0, mark);
}

}  // namespace gauger::owners
