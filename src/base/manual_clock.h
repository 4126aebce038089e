#pragma once

#include <atomic>

#include "base/time.h"

namespace gauger {

// A clock that moves only when told, so that a simulated week takes seconds.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(Instant start) : offset_(start.time_since_epoch()) {}

  Instant now() const override { return Instant{offset_.load() + uptime_.load()}; }
  Duration uptime() const override { return uptime_; }

  void advance(Duration length) { uptime_ = uptime_.load() + length; }
  // Moves the wall time alone, as an administrator or NTP may.
  void step(Duration length) { offset_ = offset_.load() + length; }

 private:
  std::atomic<Duration> offset_;
  std::atomic<Duration> uptime_{Duration::zero()};
};

}  // namespace gauger
