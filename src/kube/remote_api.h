#pragma once

#include "kube/access.h"
#include "kube/api.h"
#include "kube/limits.h"

namespace gauger::kube {

// The Api that `connect` gives.
std::shared_ptr<Api> remote_api(Access access, const Patience& patience = {});

}  // namespace gauger::kube
