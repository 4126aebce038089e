#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace gauger {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;

// The books count whole seconds: a length of time, or a time since the epoch.
using Seconds = std::int64_t;

inline constexpr Seconds kMinute = 60;
inline constexpr Seconds kHour = 60 * kMinute;
inline constexpr Seconds kDay = 24 * kHour;
// The books run from 1970 to the start of 2200.
inline constexpr Seconds kEndOfTime = 7'258'118'400;

inline Seconds to_seconds(Instant time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}
inline Instant to_instant(Seconds time) { return Instant{std::chrono::seconds{time}}; }
inline double in_seconds(Duration length) { return std::chrono::duration<double>(length).count(); }

// The start of the epoch-aligned period of `length` that holds `time`, which is not negative.
constexpr Seconds round_down(Seconds time, Seconds length) { return time - time % length; }
constexpr Seconds round_up(Seconds time, Seconds length) { return round_down(time + length - 1, length); }

// Half-open: it holds `from` and not `to`.
struct Interval {
  Seconds from = 0;
  Seconds to = 0;

  bool empty() const { return to <= from; }
  Seconds length() const { return empty() ? 0 : to - from; }
  Interval within(Interval other) const { return {std::max(from, other.from), std::min(to, other.to)}; }
  bool operator==(const Interval&) const = default;
};

// From the earlier start to the later end.
inline Interval spanning(Interval one, Interval other) {
  return {std::min(one.from, other.from), std::max(one.to, other.to)};
}

// Reads `500ms`, `30s`, `5m`, `1.5h`, `7d`, `2w`, `1h30m` or bare seconds. Throws UsageError.
Duration parse_duration(std::string_view text);

// For people, in its two largest units: `500ms`, `45s`, `3h 20m`.
std::string format_duration(Duration length);

// Called from any thread.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
  // Never steps, and counts through a suspension.
  virtual Duration uptime() const = 0;
};

const Clock& system_clock();

}  // namespace gauger
