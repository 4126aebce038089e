#pragma once

#include "owners/slurm_node.h"

namespace gauger::owners {

// Polls `node` on a thread of its own, which is left to end by itself if a command hangs.
std::unique_ptr<Scheduler> poll_in_background(std::unique_ptr<SlurmNode> node);

}  // namespace gauger::owners
