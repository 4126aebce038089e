#pragma once

#include <filesystem>

#include "devices/driver.h"

namespace gauger::devices::amd {

// Reads the amdgpu driver's files, and needs no library.
std::unique_ptr<Driver> open(const std::filesystem::path& sys_root, const std::filesystem::path& proc_root);

}  // namespace gauger::devices::amd
