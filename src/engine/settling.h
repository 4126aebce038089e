#pragma once

#include "engine/source.h"

namespace gauger::engine {

// Looks until the slow readings and the rates have come, for two seconds at most. It has the events of every look.
std::shared_ptr<const Snapshot> settled_snapshot(Source& source);

}  // namespace gauger::engine
