#pragma once

#include "kube/fields.h"
#include "kube/watch.h"

// From the API's JSON to what we keep. An object that does not say which it is gives nothing, and a member of the
// wrong type is taken for a missing one.
namespace gauger::kube {

Fields pod_fields(const LabelFilter& labels);
std::optional<Pod> pod_of(const wire::Json& json, const LabelFilter& labels);

Fields namespace_fields(const LabelFilter& labels);
std::optional<Namespace> namespace_of(const wire::Json& json, const LabelFilter& labels);

Fields resource_slice_fields();
std::optional<ResourceSlice> resource_slice_of(const wire::Json& json);

// Of any object.
std::optional<Controller> controller_of(const wire::Json& json);

}  // namespace gauger::kube
