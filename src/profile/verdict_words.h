#pragma once

#include <string>
#include <vector>

#include "profile/samples.h"

// Figures and names in the sentences of verdicts and notes.
namespace gauger::profile {

// "45%".
std::string percent(double ratio);
// "0.97", "12.5", "4", "1200".
std::string rounded(double number);
// "1.5 GiB".
std::string size_of(double bytes);
// "1 CPU", "2.5 CPUs".
std::string cpus_of(double count);
// "a, b and c", or the first few "and 5 more".
std::string listed(const std::vector<std::string>& names);

bool is_npu(const DeviceDescription& device);
// "GPU 0", "NPU 3".
std::string device_name(const DeviceDescription& device);
// Advice is written for GPUs.
std::string reworded_for_npus(std::string advice);

}  // namespace gauger::profile
