#pragma once

#include "model/allocation.h"
#include "model/process.h"
#include "sim/scenario/stage.h"

namespace gauger::sim {

std::unique_ptr<ProcessTable> made_up_processes(std::shared_ptr<Stage> stage, std::unique_ptr<ProcessTable> host);
std::unique_ptr<Scheduler> made_up_jobs(std::shared_ptr<Stage> stage);

}  // namespace gauger::sim
