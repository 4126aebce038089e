#pragma once

#include "devices/dcmi_line.h"

namespace gauger::devices::dcmi {

// One sample for each of a chip's vNPUs; nothing if the driver failed to list them. They have no processes, as the
// driver lists those for the chip as a whole.
std::optional<std::vector<DeviceSample>> read_vnpus(Line& line, const DeviceInfo& chip);

// Those that no container has; nothing if the driver failed to list them.
std::optional<std::vector<VnpuInfo>> read_idle_vnpus(Line& line);

}  // namespace gauger::devices::dcmi
