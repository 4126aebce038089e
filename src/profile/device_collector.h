#pragma once

#include "profile/census.h"

namespace gauger::profile {

// Reads the devices on threads of their own. It waits a few seconds at most for the drivers, and its devices are those
// that it has heard of by then. Null, with no thread left, if there are none. `census` is read before it at each tick,
// and outlives it.
std::unique_ptr<Collector> open_devices(const Plan& plan, const Census& census, std::string_view slurm_job,
                                        const Notify& notify);

}  // namespace gauger::profile
