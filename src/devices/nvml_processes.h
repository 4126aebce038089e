#pragma once

#include "devices/nvml_visit.h"

namespace gauger::devices::nvml {

// Both merge the compute, graphics and MPS lists, and give nothing unless the result is whole.
std::optional<std::vector<ProcessReading>> processes_of_gpu(Visit& visit, Device gpu);
// The driver has no per-process utilisation under MIG.
std::optional<std::vector<ProcessReading>> processes_of_slice(Visit& visit, Device slice);

}  // namespace gauger::devices::nvml
