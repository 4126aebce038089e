#pragma once

#include <cctz/civil_time.h>

#include <optional>
#include <string_view>

#include "base/time.h"
#include "imports/date_order.h"

namespace gauger::imports {

// A date and time as it was written.
struct Stamp {
  cctz::civil_second wall;
  // East of UTC.
  std::optional<Seconds> offset;
};

// Reads the usual spellings of a date with or without a time, and drops fractions of a second. Nothing if the text
// is none of them; throws what `order` does. One pass does it, where trying a list of
// formats would take longer than all the rest of an import.
std::optional<Stamp> parse_stamp(std::string_view text, DateOrder& order);

}  // namespace gauger::imports
