#pragma once

#include "devices/dcmi_line.h"

namespace gauger::devices::dcmi {

// The memory that jobs use: HBM, or else DDR if `may_be_ddr`. With it come its clock, load, heat and errors.
void read_memory(Line& line, bool may_be_ddr, DeviceSample& chip);

// In MHz.
Figure read_clock(Line& line, Frequency which);

// In rising order; none if the driver will not say.
std::vector<unsigned> read_error_codes(Line& line);

}  // namespace gauger::devices::dcmi
