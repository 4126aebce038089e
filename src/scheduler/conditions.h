#pragma once

#include "scheduler/picture.h"
#include "scheduler/scribe.h"

namespace gauger::scheduler {

// PodScheduled=False for each pod that waits. Its reason is `Unschedulable` only where more nodes would help.
std::vector<Write> conditions_of(const Picture& picture);

// The object's condition of that type; null if it has none.
wire::Json condition_in(const wire::Json& object, std::string_view type);
// With the `lastTransitionTime` that it should have after `old`, which the server does not fill in.
wire::Json dated(wire::Json condition, const wire::Json& old, Instant now);

}  // namespace gauger::scheduler
