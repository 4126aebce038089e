#pragma once

#include <filesystem>

#include "devices/driver.h"
#include "devices/library.h"

namespace gauger::devices::dcmi {

std::unique_ptr<Driver> open(const Library& library, const std::filesystem::path& sys_root);

}  // namespace gauger::devices::dcmi
