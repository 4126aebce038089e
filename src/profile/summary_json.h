#pragma once

#include "profile/json_writer.h"
#include "profile/summary.h"

namespace gauger::profile {

// Into an object that is open, under the names that the members have here.
void write_members(JsonWriter& json, const Summary& summary);

}  // namespace gauger::profile
