#pragma once

#include "model/snapshot.h"

namespace gauger::engine {

// Devices that came, went, failed or recovered between two snapshots.
std::vector<Event> device_events(const Snapshot& before, const Snapshot& after);

// Lost, failed or no longer answering.
inline bool is_down(const Device& device) { return device.silent || device.readings.health == Health::kFailure; }

}  // namespace gauger::engine
