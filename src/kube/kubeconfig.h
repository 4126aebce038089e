#pragma once

#include "kube/access.h"

namespace gauger::kube {

// The current context of these files, of which the first to define a name wins. Only that context's cluster and user
// need be valid. Throws an Error with the file, the line and the cause.
Access read_kubeconfig(const std::vector<std::filesystem::path>& files);

}  // namespace gauger::kube
