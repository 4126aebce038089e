#pragma once

#include "gang/objects.h"
#include "kube/fields.h"

// From the API's JSON, parsed with the fields named here, to what we keep. An object that does not say which it is
// gives nothing.
namespace gauger::gang {

kube::Fields pod_fields();
std::optional<Pod> pod_of(const wire::Json& json);

kube::Fields node_fields();
std::optional<Node> node_of(const wire::Json& json);

kube::Fields claim_fields();
std::optional<VolumeClaim> claim_of(const wire::Json& json);

kube::Fields volume_fields();
std::optional<Volume> volume_of(const wire::Json& json);

kube::Fields pod_group_fields();
// One, but a Workload has one for each of its groups.
std::optional<std::vector<PodGroup>> pod_groups_of(const wire::Json& json, Dialect dialect);

}  // namespace gauger::gang
