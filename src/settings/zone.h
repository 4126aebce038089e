#pragma once

#include <cctz/time_zone.h>

#include <string>
#include <string_view>

#include "base/time.h"

namespace gauger::settings {

// A time zone, and the ways in which users write and read times in it.
class Zone {
 public:
  // A name such as `Europe/Oslo` or `UTC`, or an offset such as `+02:00`; the machine's zone if empty.
  // Throws UsageError.
  explicit Zone(std::string_view name);

  const std::string& name() const { return name_; }
  const cctz::time_zone& rules() const { return rules_; }

  // Reads RFC 3339 (with or without an offset or seconds), a date, or epoch seconds.
  // Throws UsageError, also for a local time that happened twice or never.
  Seconds parse(std::string_view text) const;

  // RFC 3339, with the offset.
  std::string format(Seconds time) const;
  // For tables: `2026-01-31 14:05:09`.
  std::string format_local(Seconds time) const;

  cctz::civil_second local(Seconds time) const;
  // The first instant of a day, also where the clocks skip or repeat its midnight.
  Seconds start_of(cctz::civil_day day) const;

 private:
  std::string name_;
  cctz::time_zone rules_;
};

}  // namespace gauger::settings
