#pragma once

#include "devices/driver.h"
#include "devices/library.h"

namespace gauger::devices::nvml {

std::unique_ptr<Driver> open(const Library& library);

}  // namespace gauger::devices::nvml
