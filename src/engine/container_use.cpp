#include "engine/container_use.h"

#include "base/known_sum.h"

namespace gauger::engine {
namespace {

void measure_container(ContainerUse& container, const Tenant& pod, const Occupancy& occupancy) {
  const bool is_the_only = pod.containers.size() == 1;
  bool is_there = false;
  bool has_siblings_there = false;
  bool may_be_nameless = false;
  std::optional<std::uint64_t> memory;
  for (const auto& [process, run] : occupancy.occupants) {
    if (run->key != pod.run.key) continue;
    // A container runs for a moment before its pod's status has its id.
    const std::string& name = process->owner.container;
    if (name == container.name || (name.empty() && is_the_only)) {
      is_there = true;
      add_known(memory, process->memory_bytes);
      add_known(container.utilization_ratio, process->utilization_ratio);
      container.estimated = process->estimated;
    } else {
      has_siblings_there = true;
      may_be_nameless = may_be_nameless || name.empty();
    }
  }

  if (!is_there && !may_be_nameless && occupancy.is_complete()) {
    memory = 0;
    container.utilization_ratio = 0;
  } else if (!has_siblings_there && (is_there || is_the_only)) {
    container.utilization_ratio = pod.utilization_ratio;
    container.estimated = pod.estimated;
  }
  if (memory) {
    container.memory_bytes = memory;
    container.self_reported = false;
  }
}

}  // namespace

std::vector<ContainerUse> containers_on(const Allocation& pod, const std::string& device_uuid) {
  std::vector<ContainerUse> uses;
  for (const auto& [name, ids, devices] : pod.containers) {
    const auto device = std::ranges::find(devices, device_uuid, &PodContainer::Device::uuid);
    if (device == devices.end()) continue;
    uses.push_back({.name = name,
                    .position = static_cast<int>(device - devices.begin()),
                    .memory_limit_bytes = device->memory_limit_bytes,
                    .memory_bytes = device->reported_bytes,
                    .self_reported = device->reported_bytes.has_value()});
  }
  return uses;
}

void measure_containers(Tenant& tenant, const Occupancy& occupancy) {
  for (ContainerUse& container : tenant.containers) measure_container(container, tenant, occupancy);
}

}  // namespace gauger::engine
