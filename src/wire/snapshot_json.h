#pragma once

#include "model/cluster.h"
#include "model/process_summary.h"

// Each `_from_json` throws an Error if the text is not what it reads, and passes over what a later release adds.
namespace gauger::wire {

// As `ps` shows it.
std::string snapshot_json(const Snapshot& snapshot);
// With each device's telemetry, facts, breaches and XID tallies too, and the engine's status.
std::string whole_snapshot_json(const Snapshot& snapshot);
// As a hub shows it.
std::string whole_snapshot_json(const Snapshot& snapshot, const Presence& presence);
// Reads either.
Snapshot snapshot_from_json(std::string_view text);

// On one line, without its end.
std::string event_json(const Event& event);
// As a stream has it.
std::string event_json(const Event& event, const std::string& node);
Event event_from_json(std::string_view text);

std::string stays_json(const std::vector<ProcessSummary>& stays);
std::vector<ProcessSummary> stays_from_json(std::string_view text);

}  // namespace gauger::wire
