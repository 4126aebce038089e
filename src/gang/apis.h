#pragma once

#include <string>
#include <vector>

#include "gang/objects.h"

namespace gauger::gang {

// The versions of the API that has a dialect's PodGroups or Workloads, the best first. None if it has no such object.
inline std::vector<std::string> apis_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::kNative:
      return {"/apis/scheduling.k8s.io/v1beta1", "/apis/scheduling.k8s.io/v1alpha3",
              "/apis/scheduling.k8s.io/v1alpha2"};
    case Dialect::kWorkload:
      return {"/apis/scheduling.k8s.io/v1alpha1"};
    case Dialect::kOldSig:
      return {"/apis/scheduling.sigs.k8s.io/v1alpha1"};
    case Dialect::kSig:
      return {"/apis/scheduling.x-k8s.io/v1alpha1"};
    case Dialect::kVolcano:
      return {"/apis/scheduling.volcano.sh/v1beta1"};
    case Dialect::kKai:
      return {"/apis/scheduling.run.ai/v2alpha2"};
    default:
      return {};
  }
}

}  // namespace gauger::gang
