#pragma once

#include "compat/sample_devices.h"

// The JSON of go-dcgm's routes, name for name. Where it has a code for "no value", this has null.
namespace gauger::compat {

std::string rest_info_json(const Snapshot& snapshot, const Device& device);
std::string rest_status_json(const Device& device);
std::string rest_health_json(const Snapshot& snapshot, const Device& device);
std::string rest_process_json(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays);
std::string rest_engine_json(const EngineStatus& engine);

}  // namespace gauger::compat
