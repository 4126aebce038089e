#pragma once

#include "profile/json_writer.h"
#include "profile/samples.h"

namespace gauger::profile {

// Into an object that is open, under the names that the members have here, but for `interval_seconds`.
void write_members(JsonWriter& json, const Description& description);

}  // namespace gauger::profile
