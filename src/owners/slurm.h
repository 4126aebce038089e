#pragma once

#include <filesystem>
#include <memory>

#include "model/allocation.h"

namespace gauger::owners {

struct SlurmOptions {
  // Slurm's name for this node; found out if empty.
  std::string node;
  // How often the controller is asked whether this node has changed.
  Duration poll_interval = std::chrono::seconds{2};
  std::filesystem::path proc_root = "/proc";
  std::filesystem::path sys_root = "/sys";
};

// Follows the jobs of this node, on a thread of its own. Where there is no Slurm its status is kAbsent.
std::unique_ptr<Scheduler> watch_slurm(const SlurmOptions& options);

}  // namespace gauger::owners
