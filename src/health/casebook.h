#pragma once

#include "health/herald.h"
#include "health/rules.h"

namespace gauger::health {

// The incidents that the rules have found on one device. One opens or worsens at once. It also clears or eases at
// once, unless it keeps coming back: then it must stay away for a minute, so that its events are few.
class Casebook {
 public:
  // An incident that an earlier engine left open. It is shown once its rule confirms it, and not announced again.
  void recall(const Incident& incident);
  void note_reset(Duration uptime);
  void judge(const Rule& rule, const Verdict& verdict, const DeviceInfo& device, const Snapshot& now, Herald& herald);
  void clear_all(std::string_view why, Herald& herald);

  std::vector<Incident> incidents() const;

 private:
  struct Case {
    // Its severity is kHealthy once it has cleared.
    Incident incident{.severity = Health::kHealthy};
    bool confirmed = false;
    // These three are uptimes. Since when its rule has found less than its severity:
    std::optional<Duration> better_since;
    std::optional<Duration> eased_at;
    // A reset that no reading has followed.
    std::optional<Duration> reset_at;
    int returns = 0;

    bool is_open() const { return incident.severity > Health::kHealthy; }
    // Whether its severity may fall now.
    bool eases(Duration uptime);
    void clear(std::string_view why, Herald& herald);
  };

  static void confirm(Case& known, const Rule& rule, const Finding& finding, const DeviceInfo& device,
                      const Snapshot& now, Herald& herald);

  // By rule, and then by code.
  std::map<std::string, std::map<std::optional<std::int64_t>, Case>, std::less<>> cases_;
};

}  // namespace gauger::health
