#include "compat/exporter_pods.h"

#include <array>
#include <cctype>
#include <set>

#include "base/text.h"

namespace gauger::compat {
namespace {

// A tenant's label must neither repeat one of these, which would spoil the page, nor pass for it.
constexpr auto kTakenLabels = std::to_array<std::string_view>({"gpu",
                                                               "UUID",
                                                               "uuid",
                                                               "pci_bus_id",
                                                               "device",
                                                               "modelName",
                                                               "GPU_I_PROFILE",
                                                               "GPU_I_ID",
                                                               "Hostname",
                                                               "hostname",
                                                               "pod",
                                                               "namespace",
                                                               "container",
                                                               "pod_name",
                                                               "pod_namespace",
                                                               "container_name",
                                                               "pod_uid",
                                                               "vgpu",
                                                               "hpc_job",
                                                               "err_code",
                                                               "err_msg",
                                                               "xid",
                                                               "clock_event",
                                                               "window_size_in_ms",
                                                               "health_watch",
                                                               "health_error_code",
                                                               "peer_gpu",
                                                               "link_status",
                                                               "job",
                                                               "instance",
                                                               "le",
                                                               "quantile"});

std::string label_name_for(std::string key) {
  std::ranges::replace_if(key, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const std::string lower = to_lower(key);
  const bool is_taken = std::ranges::count(kTakenLabels, key) > 0 || lower.starts_with("dcgm_") ||
                        lower.starts_with("dra_") || lower.starts_with("exported_");
  const bool starts_well = !key.empty() && !is_digit(key.front()) && key.front() != '_';
  return starts_well && !is_taken ? key : "pod_label_" + key;
}

views::Labels pod_labels_of(const PodOnDevice& pod, bool old_names) {
  views::Labels labels;
  labels.add(old_names ? "container_name" : "container", pod.container)
      .add(old_names ? "pod_namespace" : "namespace", pod.namespace_name)
      .add(old_names ? "pod_name" : "pod", pod.pod)
      .add("pod_uid", pod.uid)
      .add("vgpu", pod.replica)
      .add("dra_claim_name", pod.claim.name)
      .add("dra_claim_namespace", pod.claim.namespace_name)
      .add("dra_driver_name", pod.claim.driver)
      .add("dra_pool_name", pod.claim.pool)
      .add("dra_device_name", pod.claim.device);
  std::set<std::string> names;
  for (const auto& [key, value] : pod.labels) {
    if (names.size() == kMostPodLabels) break;
    if (const auto [name, is_new] = names.insert(label_name_for(key)); is_new) labels.add(*name, value);
  }
  return labels;
}

bool stands_for(const Entity& entity, const DeviceInfo& held) {
  const DeviceInfo& own = entity.own->info;
  if (held.uuid == own.uuid) return true;
  if (held.parent_uuid != entity.board->info.uuid) return false;
  // The compute instances of a GPU instance have one row, and a chip's row is also its vNPUs'.
  return entity.is_slice() ? held.instance && held.instance == own.instance : own.vendor != "nvidia";
}

}  // namespace

Workloads pods_on(const Snapshot& snapshot, std::vector<PodOnDevice> pods, PodLabelling labelling) {
  // The kubelet's order changes from one answer to the next.
  std::ranges::sort(pods, {}, [](const PodOnDevice& one) {
    return std::tie(one.namespace_name, one.pod, one.container, one.replica, one.claim.name, one.claim.device);
  });
  std::vector<std::pair<const DeviceInfo*, views::Labels>> held;
  for (const PodOnDevice& pod : pods) {
    const Device* device = find_device(snapshot, pod.device_uuid);
    if (device != nullptr) held.emplace_back(&device->info, pod_labels_of(pod, labelling.old_names));
  }
  return [held = std::move(held), labelling](const Entity& entity) {
    std::vector<views::Labels> found;
    for (const auto& [device, labels] : held) {
      if (!stands_for(entity, *device) || std::ranges::count(found, labels.text(), &views::Labels::text) > 0) continue;
      found.push_back(labels);
      if (!labelling.names_all) break;
    }
    return found;
  };
}

std::vector<PodOnDevice> pods_that_hold(const Snapshot& snapshot) {
  std::vector<PodOnDevice> pods;
  for (const Device& device : snapshot.devices) {
    for (const Tenant& tenant : device.tenants) {
      const Owner& owner = tenant.run.owner;
      if (owner.pod.empty() || tenant.share == 0) continue;
      const std::string container = tenant.containers.size() == 1 ? tenant.containers.front().name : "";
      pods.push_back({device.info.uuid, owner.namespace_name, owner.pod, container});
    }
  }
  return pods;
}

}  // namespace gauger::compat
