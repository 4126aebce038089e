#pragma once

#include "compat/exporter_kubelet.h"

namespace gauger::compat {

// Watches only what `options` need. Null if that is nothing. Throws an Error if it is not known where the cluster is.
std::unique_ptr<PodDetails> watch_pod_details(const KubernetesOptions& options, const std::string& node,
                                              const std::filesystem::path& kubeconfig,
                                              const settings::Environment& environment);

// For `allows_label`: whether a key has a match of any of these. Throws UsageError.
std::function<bool(std::string_view)> matcher_of(const std::vector<std::string>& expressions);

}  // namespace gauger::compat
