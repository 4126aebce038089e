#pragma once

#include "compat/sample_devices.h"

// What the samples print with `--json`, in gauger's own style. Those that may repeat take one line.
namespace gauger::compat {

std::string info_json(const Snapshot& snapshot, const Devices& devices);
std::string dmon_json(const Snapshot& snapshot, const Devices& devices);
std::string health_json(const Snapshot& snapshot, const Devices& devices, bool on_one_line);
std::string engine_json(const Snapshot& snapshot);
// `devices` are physical ones.
std::string topology_json(const Snapshot& snapshot, const Devices& devices);
// There is at least one stay.
std::string process_json(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays);
std::string violation_json(const Snapshot& snapshot, const Event& event);

}  // namespace gauger::compat
