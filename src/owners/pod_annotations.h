#pragma once

#include <vector>

#include "kube/objects.h"
#include "owners/portion.h"

namespace gauger::owners {

// What HAMi's or Koordinator's scheduler says that it gave the pod. A tenant can write these annotations and cannot
// change its resources, so no portion is less than those ask for. Throws an Error if the two do not fit together.
std::vector<Portion> annotated_portions(const kube::Pod& pod);

}  // namespace gauger::owners
