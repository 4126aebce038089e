#pragma once

#include "health/herald.h"

namespace gauger::health {

// One GPU's XIDs: their tallies, their violations, and the incidents that they open.
class XidRecord {
 public:
  // Takes an earlier engine's events, oldest first, and passes over those that are not about an XID.
  void recall(const Event& event);

  void hear(const XidReport& report, const HealthRules& rules, const Snapshot& now, Herald& herald);
  // Clears the incidents whose XID has been quiet for long enough.
  void expire(const HealthRules& rules, const Snapshot& now, Herald& herald);
  // Clears each incident whose last XID came by that time.
  void clear_until(Instant time, std::string_view why, Herald& herald);

  std::vector<Incident> incidents(const HealthRules& rules, const DeviceInfo& device) const;
  const std::vector<XidTally>& tallies() const { return tallies_; }

 private:
  struct Open {
    // Without its advice and its rule for clearing.
    Incident incident;
    // Of its last XID, so that a step of the clock changes nothing. A recalled one has none at first.
    std::optional<Duration> uptime;
    // Those that this engine heard as they came.
    std::int64_t heard = 0;
  };

  void tally(const XidReport& report);
  void open(const XidReport& report, Health severity, const HealthRules& rules, const Snapshot& now, Herald& herald);

  std::map<int, Open> open_;
  // When each code was last cleared, so that the log does not open it again.
  std::map<int, Instant> cleared_;
  std::vector<XidTally> tallies_;
};

// "XID 31 (memory page fault) in pid 7".
std::string describe(const XidReport& report);

}  // namespace gauger::health
