#pragma once

#include <string_view>
#include <vector>

#include "model/sample.h"

// Which devices are the profile's. The drivers' libraries leave out those that a cgroup or a container hides.
namespace gauger::profile {

// Slurm's numbers for the devices that our own job has on this node, as in `0,2`. Empty if `job` is not ours.
std::string_view granted_by_slurm(std::string_view job);

// Drops the devices that `granted` does not name, for a Slurm that does not hide them. It drops none unless each number
// can only mean one device, as to miss a device is worse than to show another job's.
void keep_granted(std::vector<DeviceSample>& devices, std::string_view granted);

// AMD's cards are found in /sys, which also shows those whose file in /dev we may not open.
void drop_forbidden_cards(std::vector<DeviceSample>& devices);

}  // namespace gauger::profile
