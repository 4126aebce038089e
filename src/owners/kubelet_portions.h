#pragma once

#include <map>
#include <vector>

#include "kube/objects.h"
#include "kubelet/pod_resources.h"
#include "owners/portion.h"

namespace gauger::owners {

// By `NAMESPACE/POD`, as the kubelet does not tell UIDs.
using PortionsByName = std::map<std::string, std::vector<Portion>>;

// How many times a device is offered, by `replicated_id`.
using ReplicaCounts = std::map<std::string, Share, std::less<>>;

ReplicaCounts count_replicas(const std::vector<std::string>& offered_ids);

// Empty if no slice has one for the claimed device. `slices` are by name.
std::string uuid_of(const kubelet::Assignment::Claim& claim, const std::map<std::string, kube::ResourceSlice>& slices);

// A replica is an equal part of its device. A claimed device for which no slice has a UUID is not one of ours.
PortionsByName kubelet_portions(const std::vector<kubelet::Assignment>& assignments, const ReplicaCounts& replicas,
                                const std::map<std::string, kube::ResourceSlice>& slices);

}  // namespace gauger::owners
