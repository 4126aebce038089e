#pragma once

#include "model/snapshot.h"
#include "views/exposition.h"

// The series of /metrics that tell how a device is doing. `device` holds its labels.
namespace gauger::views {

// The names of NVML's clock event reasons, from the lowest bit up.
inline constexpr std::array<std::string_view, 9> kClockEventNames{"gpu_idle",    "clocks_setting", "power_cap",
                                                                  "hw_slowdown", "sync_boost",     "sw_thermal",
                                                                  "hw_thermal",  "hw_power_brake", "display_clocks"};

void add_telemetry(Exposition& page, const Labels& device, const Telemetry& telemetry);
// Of a physical device.
void add_health(Exposition& page, const Labels& labels, const Device& device);

}  // namespace gauger::views
