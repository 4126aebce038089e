#pragma once

#include "engine/tenancy.h"
#include "model/allocation.h"

namespace gauger::engine {

// Those of a pod's containers that were given this device, with their limits and their own word for their memory.
std::vector<ContainerUse> containers_on(const Allocation& pod, const std::string& device_uuid);

// Puts the driver's figures in, where it has any. The tenant's own are settled.
void measure_containers(Tenant& tenant, const Occupancy& occupancy);

}  // namespace gauger::engine
