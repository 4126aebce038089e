#pragma once

#include "health/counters.h"
#include "health/herald.h"

namespace gauger::health {

// A limit can be crossed anew once the reading has been at or under it for so long.
inline constexpr Duration kRearmAfter = std::chrono::seconds{10};

// A large GPU passes the default limit of power with every burst of work. So many events would push the incidents out
// of the log, which keeps only the newest.
inline constexpr Duration kDefaultPowerPause = std::chrono::hours{1};

// Whether `limits` sets one for this condition.
bool sets_limit(const PolicyLimits& limits, Condition condition);

// Tells of each counter that rose at its last reading.
void tell_of_rises(const Telemetry& figures, const Counters& counters, Herald& herald);

// The limits that one device has crossed.
class Breaches {
 public:
  // Tells of each new crossing. A limit that is not set has its default.
  void check(const Device& device, const PolicyLimits& limits, Duration uptime, Herald& herald);
  std::vector<Event> in_force() const;

 private:
  struct Breach {
    Event event;
    Duration told_at{};
    bool is_in_force = true;
    std::optional<Duration> within_since;
  };

  std::map<Condition, Breach> breaches_;
};

}  // namespace gauger::health
