#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/objects.h"
#include "plugin/config.h"

namespace gauger::plugin {

inline constexpr const char* kBindPhase = "hami.io/bind-phase";

// Empty if the pod lacks it.
std::string_view annotation_of(const kube::Pod& pod, std::string_view key);
// 0 if the container has none.
std::int64_t limit_of(const kube::Container& container, std::string_view resource);
// `namespace/name`.
std::string title_of(const kube::Pod& pod);

// The kubelet does not say whom it asks for. It is the pod in the node's lock or, if that names none, the only one
// that waits. `pods` are the node's. Throws an Error if there is no such pod, or several.
const kube::Pod& waiting_pod(const std::vector<kube::Pod>& pods, const std::optional<std::string>& lock,
                             const Model& model, const std::string& node);

}  // namespace gauger::plugin
