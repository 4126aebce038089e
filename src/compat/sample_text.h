#pragma once

#include "compat/sample_devices.h"
#include "settings/zone.h"

// The text of go-dcgm's samples and routes, label for label. What we add follows the original's lines of each record.
namespace gauger::compat {

std::string info_text(const Snapshot& snapshot, const Device& device);
std::string device_status_text(const Snapshot& snapshot, const Device& device);
std::string health_text(const Snapshot& snapshot, const Device& device, const settings::Zone& zone);

// The sample and the route give the engine's figures under different labels.
std::string engine_text(const Snapshot& snapshot);
std::string engine_route_text(const Snapshot& snapshot);

inline constexpr std::string_view kDmonHeader =
    "# gpu   pwr  temp    sm   mem   enc   dec  mclk  pclk\n"
    "# Idx     W     C     %     %     %     %   MHz   MHz\n";
std::string dmon_rows(const Snapshot& snapshot, const Devices& devices);

// `devices` are physical ones.
std::string topology_text(const Snapshot& snapshot, const Devices& devices);

std::string process_text(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays,
                         const settings::Zone& zone);
std::string violation_text(const Snapshot& snapshot, const Event& event, const settings::Zone& zone);

}  // namespace gauger::compat
