#pragma once

#include <filesystem>
#include <memory>

#include "model/allocation.h"
#include "owners/pod_names.h"

namespace gauger::kube {
class Api;
}

namespace gauger::owners {

struct KubernetesOptions {
  std::string node;
  std::string cluster;
  OwnerLabels labels;
  std::filesystem::path kubelet_root;
  std::filesystem::path hami_root;
};

// Follows the pods of this node, on threads of its own. Only the first schedule waits for them.
std::unique_ptr<Scheduler> watch_kubernetes(std::shared_ptr<kube::Api> api, KubernetesOptions options,
                                            const Clock& clock);

}  // namespace gauger::owners
