#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace gauger {

// As `parse_duration`, with both ends allowed. Throws UsageError.
inline Duration parse_duration_between(std::string_view text, Duration shortest, Duration longest) {
  const Duration length = parse_duration(text);
  if (length >= shortest && length <= longest) return length;
  throw UsageError(quote(text) + " is not between " + format_duration(shortest) + " and " + format_duration(longest));
}

}  // namespace gauger
