#pragma once

#include <filesystem>
#include <functional>

#include "compat/exporter_devices.h"
#include "views/exposition.h"

// Who works on a device, in labels.
namespace gauger::compat {

// One set for each workload on the entity, which repeats every series. It is asked at each scrape.
using Workloads = std::function<std::vector<views::Labels>(const Entity&)>;

// Each of the first's sets with each of the second's. Either may be empty.
Workloads combined(Workloads first, Workloads second);

inline constexpr std::size_t kLongestJobFile = 64 << 10;
inline constexpr std::size_t kMostJobs = 128;
inline constexpr std::size_t kLongestJobId = 256;

// `hpc_job` for each line of the folder's file `GPU` or `GPU.INSTANCE`. What cannot be used is told to `warn`.
Workloads jobs_in(std::filesystem::path folder, std::function<void(const std::string&)> warn);

}  // namespace gauger::compat
