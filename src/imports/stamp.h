#pragma once

#include <cctz/civil_time.h>

#include <optional>
#include <string_view>

#include "base/time.h"

namespace gauger::imports {

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

// From `dmy`, `mdy` or nothing. Throws UsageError.
DateOrder date_order_named(std::string_view name);

// A date and time as it was written.
struct Stamp {
  cctz::civil_second wall;
  // East of UTC.
  std::optional<Seconds> offset;
};

// Reads the usual spellings of a date with or without a time, and drops fractions of a second. Nothing if the text
// is none of them; throws an Error if day and month cannot be told apart. One pass does it, where trying a list of
// formats would take longer than all the rest of an import.
std::optional<Stamp> parse_stamp(std::string_view text, DateOrder order);

}  // namespace gauger::imports
