#pragma once

#include <memory>

#include "profile/collector.h"
#include "profile/plan.h"

// The `system` level and the network. A file that cannot be read costs its columns, and gives a note.
namespace gauger::profile {

// The node's CPUs, and its capacity if the plan has that level.
void describe_system(const Plan& plan, Description& description);

std::unique_ptr<Collector> open_system_cpu(const Plan& plan, const Notify& notify);
std::unique_ptr<Collector> open_system_memory(const Plan& plan, const Notify& notify);
std::unique_ptr<Collector> open_disks(const Plan& plan, const Notify& notify);
std::unique_ptr<Collector> open_network(const Plan& plan, const Notify& notify);

}  // namespace gauger::profile
