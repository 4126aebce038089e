#pragma once

#include "gang/unit.h"

namespace gauger::gang {

// Why a unit does not fit, as in "needs 8 GPUs on each of 4 nodes; 3 nodes fit, 9 lack GPUs, 2 are tainted".
// `bare` is the same fleet without the pods that will end.
std::string why_not(const Unit& unit, Fleet& fleet, Fleet& bare);

}  // namespace gauger::gang
