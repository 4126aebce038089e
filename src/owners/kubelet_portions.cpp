#include "owners/kubelet_portions.h"

#include <set>

#include "owners/device_ids.h"

namespace gauger::owners {

std::string uuid_of(const kubelet::Assignment::Claim& claim, const std::map<std::string, kube::ResourceSlice>& slices) {
  for (const auto& [name, slice] : slices) {
    if (slice.driver != claim.driver || slice.pool != claim.pool) continue;
    if (const auto found = slice.uuids.find(claim.device); found != slice.uuids.end()) return found->second;
  }
  return "";
}

ReplicaCounts count_replicas(const std::vector<std::string>& offered_ids) {
  ReplicaCounts counts;
  // The kubelet lists a device once for each of its NUMA nodes.
  for (const std::string_view id : std::set<std::string_view>(offered_ids.begin(), offered_ids.end())) {
    if (const auto device = replicated_id(id); !device.empty()) ++counts[std::string(device)];
  }
  return counts;
}

PortionsByName kubelet_portions(const std::vector<kubelet::Assignment>& assignments, const ReplicaCounts& replicas,
                                const std::map<std::string, kube::ResourceSlice>& slices) {
  PortionsByName pods;
  for (const kubelet::Assignment& given : assignments) {
    auto& portions = pods[given.namespace_name + "/" + given.pod];
    const std::string id = given.is_claimed() ? uuid_of(given.claim, slices) : given.id;
    if (id.empty()) continue;
    Portion portion{.container = given.container, .resource = given.resource, .id = id, .slot = id};
    if (const auto device = replicated_id(id); !device.empty()) {
      // The kubelet does not list the replicas of a device that has failed. A plugin offers all of its devices alike.
      const auto count = replicas.contains(device) ? replicas.find(device) : replicas.begin();
      if (count != replicas.end()) portion.share = kWhole / count->second;
    }
    portions.push_back(std::move(portion));
  }
  return pods;
}

}  // namespace gauger::owners
