#pragma once

#include "kube/api.h"
#include "kube/objects.h"

namespace gauger::kube {

// Follows `controller` up to the one that nothing controls: a ReplicaSet to its Deployment, a Job to its CronJob.
// One that has gone, or that we may not read, is the top. Throws if the server gives no answer.
Controller top_controller(Api& api, const std::string& namespace_name, Controller controller,
                          const std::stop_token& stop);

}  // namespace gauger::kube
