#pragma once

#include "devices/dcmi_line.h"

namespace gauger::devices::dcmi {

// One sample for each of a chip's vNPUs; nothing if the driver failed to list them. They have no processes, as the
// driver lists those for the chip as a whole.
std::optional<std::vector<DeviceSample>> read_vnpus(Line& line, const DeviceInfo& chip);

}  // namespace gauger::devices::dcmi
