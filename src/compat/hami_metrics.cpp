#include "compat/hami_metrics.h"

#include <cmath>
#include <map>

#include "views/exposition.h"

namespace gauger::compat {
namespace {

// HAMi's `_ratio` runs from 0 to 100.
std::optional<double> hami_percent(std::optional<double> ratio, Share part = kWhole) {
  if (!ratio) return std::nullopt;
  return std::round(*ratio * share_to_ratio(part) * 1e6) / 1e4;
}

std::string hami_device_type(std::string_view model) {
  constexpr std::string_view kBrand = "Ascend ";
  if (model.starts_with(kBrand)) model.remove_prefix(kBrand.size());
  return model.empty() ? "" : "Ascend-" + std::string(model);
}

void add_chip(views::Exposition& page, const Device& chip) {
  const auto series = page.about(views::Labels{}
                                     .add("device_index", std::to_string(chip.info.index))
                                     .add("device_type", hami_device_type(chip.info.model))
                                     .add("device_uuid", chip.info.uuid));
  series.add({"hami_host_gpu_memory_used_bytes", "The chip's memory in use, as the driver reports it."},
             chip.readings.memory_used_bytes);
  series.add({"hami_host_gpu_utilization_ratio", "How busy its AI Cores are, from 0 to 100."},
             hami_percent(chip.readings.utilization_ratio));
}

struct ContainerOnChip {
  views::Labels labels;
  const ContainerUse* use = nullptr;
  // Of the chip, in the vNPU that it runs on.
  Share fraction = kWhole;
  std::optional<Seconds> since;
};

// The labels have no UID, so of two pods with one name the later one has the series.
std::map<std::string, ContainerOnChip> containers_on(std::span<const Device> family) {
  std::map<std::string, ContainerOnChip> containers;
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) {
      const Owner& owner = tenant.run.owner;
      if (owner.pod.empty()) continue;
      for (const ContainerUse& use : tenant.containers) {
        ContainerOnChip next{.use = &use, .fraction = device.info.fraction, .since = tenant.since};
        next.labels.add("container", use.name)
            .add("device_uuid", family.front().info.uuid)
            .add("namespace", owner.namespace_name)
            .add("pod", owner.pod)
            .add("vdevice_index", std::to_string(use.position));
        ContainerOnChip& known = containers[next.labels.text()];
        if (known.use == nullptr || next.since > known.since) known = std::move(next);
      }
    }
  }
  return containers;
}

void add_container(views::Exposition& page, const ContainerOnChip& container) {
  const auto series = page.about(container.labels);
  const ContainerUse& use = *container.use;
  series.add({"hami_vgpu_memory_used_bytes", "The memory that the container uses on the chip."}, use.memory_bytes);
  series.add({"hami_vgpu_memory_limit_bytes", "The most that it may use there."}, use.memory_limit_bytes);
  series.add({"hami_container_device_utilization_ratio", "Its part of the chip's utilisation, from 0 to 100."},
             hami_percent(use.utilization_ratio, container.fraction));
}

}  // namespace

std::string hami_metrics_page(const Snapshot& snapshot) {
  views::Exposition page;
  for (const auto family : families_of(std::span(snapshot.devices))) {
    if (family.front().info.vendor != "ascend") continue;
    add_chip(page, family.front());
    for (const auto& [labels, container] : containers_on(family)) add_container(page, container);
  }
  return page.render() + (snapshot.simulated ? "# SIMULATED: the devices are made up\n" : "");
}

}  // namespace gauger::compat
