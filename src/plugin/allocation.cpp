#include "plugin/allocation.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "owners/hami_annotations.h"
#include "plugin/waiting_pod.h"

namespace gauger::plugin {
namespace {

using Devices = std::vector<owners::HamiDevice>;

constexpr int kWholePercent = 100;

owners::HamiDevices lists_in(const kube::Pod& pod, const std::string& key) {
  try {
    return owners::parse_hami_devices(annotation_of(pod, key));
  } catch (const Error& error) {
    throw Error(key + ": " + error.what());
  }
}

// The smallest that is large enough. The whole chip has no name.
Template size_for(const Model& model, std::int64_t memory_mib) {
  const auto size = std::ranges::lower_bound(model.templates, memory_mib, {}, &Template::memory_mib);
  return size == model.templates.end() ? Template{"", model.memory_mib} : *size;
}

void check_amounts(const owners::HamiDevice& device, const kube::Container& container, const Model& model, bool soft) {
  const std::int64_t units = std::min(limit_of(container, model.memory_resource), model.memory_mib);
  const std::int64_t asked = units > 0 ? std::min(units * model.memory_factor, model.memory_mib) : model.memory_mib;
  const std::int64_t rounded = size_for(model, asked).memory_mib;
  const bool names_cores = !model.core_resource.empty();
  const std::int64_t cores = limit_of(container, names_cores ? model.core_resource : model.resource + "-core");

  const std::int64_t due = soft ? asked : rounded;
  // Some schedulers round a soft slice up too, unless it asks for cores.
  if (device.memory_mib != due && (device.memory_mib != rounded || cores > 0)) {
    throw Error("it is assigned " + std::to_string(device.memory_mib) + " MiB, but its limits come to " +
                std::to_string(due));
  }
  const bool is_unknown_to_scheduler = !names_cores && device.core_percent == 0;
  const bool is_whole = cores == 0 && device.memory_mib == model.memory_mib && device.core_percent == kWholePercent;
  if (device.core_percent != cores && !is_unknown_to_scheduler && !is_whole) {
    throw Error("it is assigned " + std::to_string(device.core_percent) + "% of the cores, but its limit is " +
                std::to_string(cores));
  }
}

std::vector<std::string> physical_ids_of(const Devices& devices, const Offer& offer) {
  std::vector<std::string> ids;
  for (const owners::HamiDevice& device : devices) {
    const auto chip = std::ranges::find(offer.chips, device.uuid, &Chip::uuid);
    if (chip == offer.chips.end() || device.word != offer.model.word) {
      throw Error("this node offers no " + quote(device.word) + " with the UUID " + quote(device.uuid));
    }
    if (std::ranges::count(devices, device.uuid, &owners::HamiDevice::uuid) > 1) {
      throw Error("it is assigned " + device.uuid + " twice");
    }
    ids.push_back(std::to_string(chip->physical_id));
  }
  return ids;
}

void add_soft_slice(kubelet::Grant& grant, const owners::HamiDevice& first, const std::string& first_id,
                    const Layout& layout, const std::filesystem::path& folder) {
  grant.variables["NPU_MEM_QUOTA"] = std::to_string(first.memory_mib);
  if (first.core_percent > 0) grant.variables["NPU_PRIORITY"] = std::to_string(first.core_percent);
  grant.variables["NPU_GLOBAL_SHM_PATH"] = "/hami-shared-region/" + first_id + "_global_registry";
  grant.variables["NPU_LOCAL_SHM_PATH"] = "/hami-vnpu-shmem/vnpu_local_shmem";
  for (const char* path : {"/usr/local/bin/npu-smi", "/etc/ascend_install.info",
                           "/usr/local/Ascend/driver/lib64/driver", "/usr/local/Ascend/driver/version.info"}) {
    grant.mounts.push_back({path, path});
  }
  // One by one, as their folder also holds every other tenant's region.
  for (const std::string& name : layout.assets) grant.mounts.push_back({"/hami-vnpu-core/" + name, layout.root / name});
  grant.mounts.push_back({"/etc/ld.so.preload", layout.root / kPreloadList});
  grant.mounts.push_back({"/hami-shared-region", layout.shared_region, false});
  grant.mounts.push_back({"/hami-vnpu-shmem", folder, false});
}

void add_container(Allocation& allocation, const kube::Pod& pod, const kube::Container& container,
                   const Devices& devices, const Offer& offer, const Layout& layout) {
  const bool soft = annotation_of(pod, "huawei.com/vnpu-mode") == "hami-core";
  if (soft && !offer.slices_softly) throw Error("it asks for a soft slice, and this node has hami-vnpu-core off");
  const auto ids = physical_ids_of(devices, offer);
  for (const owners::HamiDevice& device : devices) check_amounts(device, container, offer.model, soft);

  kubelet::Grant grant{.variables = {{"ASCEND_VISIBLE_DEVICES", join(ids, ",")}}};
  if (soft) {
    const auto& folder = allocation.new_folders.emplace_back(layout.folder_of(pod, container.name));
    add_soft_slice(grant, devices.front(), ids.front(), layout, folder);
  } else if (const std::string size = size_for(offer.model, devices.front().memory_mib).name; !size.empty()) {
    if (devices.size() > 1) throw Error("it asks for several hard slices, and a container can have one");
    grant.variables["ASCEND_VNPU_SPECS"] = size;
  }
  allocation.grants.push_back(std::move(grant));
  allocation.containers.push_back(container.name);
}

}  // namespace

Allocation allocate(const kube::Pod& pod, const std::vector<std::size_t>& counts, const Offer& offer,
                    const Layout& layout) {
  const Model& model = offer.model;
  owners::HamiDevices left = lists_in(pod, model.to_allocate_key());
  const owners::HamiDevices billed = lists_in(pod, model.allocated_key());
  const auto next = [&] { return std::ranges::find_if_not(left, &Devices::empty); };

  Allocation allocation;
  for (const std::size_t count : counts) {
    if (next() == left.end())
      throw Error(model.to_allocate_key() + " has no chip left; did HAMi's scheduler place it?");
    const auto place = static_cast<std::size_t>(next() - left.begin());
    if (place >= pod.containers.size()) throw Error(model.to_allocate_key() + " has more lists than it has containers");
    const kube::Container& container = pod.containers[place];
    const Devices devices = std::exchange(left[place], {});
    try {
      const std::int64_t limit = limit_of(container, model.resource);
      if (devices.size() != count || std::cmp_not_equal(count, limit)) {
        throw Error("it is assigned " + count_of(std::ssize(devices), "chip") + ", its limit is " +
                    std::to_string(limit) + ", and the kubelet asks for " + std::to_string(count));
      }
      if (place >= billed.size() || billed[place] != devices) {
        throw Error(model.to_allocate_key() + " and " + model.allocated_key() + " differ");
      }
      add_container(allocation, pod, container, devices, offer, layout);
    } catch (const Error& error) {
      throw Error("container " + container.name + ": " + error.what());
    }
  }
  // The kubelet will not ask again after the last container that has a limit, whatever else the list holds.
  const auto last = std::ranges::find(pod.containers, allocation.containers.back(), &kube::Container::name);
  allocation.is_last = std::none_of(last + 1, pod.containers.end(), [&](const kube::Container& container) {
    return limit_of(container, model.resource) > 0;
  });
  if (allocation.is_last && next() != left.end()) {
    throw Error(model.to_allocate_key() + " has chips for a container that asks for none");
  }
  allocation.left = owners::hami_text(left);
  return allocation;
}

}  // namespace gauger::plugin
