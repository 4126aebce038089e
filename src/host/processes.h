#pragma once

#include <filesystem>
#include <memory>

#include "model/process.h"

namespace gauger::host {

// The host's processes, read under `proc_root`.
std::unique_ptr<ProcessTable> open_processes(const std::filesystem::path& proc_root);

}  // namespace gauger::host
