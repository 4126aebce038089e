#pragma once

#include "devices/nvml_visit.h"

namespace gauger::devices::nvml {

// Replaces those of `facts` that the GPU gives now. The driver's version, the links and `reports_xids` are left.
void read_facts(Visit& visit, Device gpu, Facts& facts);

}  // namespace gauger::devices::nvml
