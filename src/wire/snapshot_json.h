#pragma once

#include <string>

#include "model/snapshot.h"

namespace gauger::wire {

// What `ps` and /api/v1/ps answer.
std::string snapshot_json(const Snapshot& snapshot);

// Members that it does not know are passed over, as a newer agent may send more. Throws an Error.
Snapshot snapshot_from_json(std::string_view text);

}  // namespace gauger::wire
