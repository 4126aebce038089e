#pragma once

#include "scheduler/scheduler.h"

namespace gauger::scheduler {

// In Prometheus's text format. Only one that has a current view says how gangs stand.
std::string metrics_page(const Scheduler::Standing& standing, const Counts& counts);

}  // namespace gauger::scheduler
