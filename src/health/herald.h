#pragma once

#include "health/roster.h"

namespace gauger::health {

// Whom an event names.
struct Blame {
  enum class Who { kPresent, kAlsoJustLeft, kUnknown };

  Who who = Who::kPresent;
  std::optional<int> instance;
};

// Makes the events of one device in one snapshot, and appends them to a list.
class Herald {
 public:
  // `earliest` is the time of the oldest fault that this snapshot tells of.
  Herald(const DeviceInfo& device, const Roster& roster, Instant now, Instant earliest, std::vector<Event>& events)
      : device_(device), roster_(roster), now_(now), earliest_(earliest), events_(events) {}

  // The reference holds until the next event is made.
  const Event& violation(Violation violation, std::string_view what, Blame blame, std::optional<Instant> time = {});
  void opened(const Incident& incident, Blame blame);
  void cleared(const Incident& incident, std::string_view why);

 private:
  struct Named {
    std::shared_ptr<const std::vector<Holder>> holders;
    std::string text;
  };

  Event& tell(std::string_view kind, std::string_view what, Blame blame, Instant time);
  void tell_of(const Incident& incident, std::string_view kind, std::string_view what, Blame blame, Instant time);

  const DeviceInfo& device_;
  const Roster& roster_;
  Instant now_;
  Instant earliest_;
  std::vector<Event>& events_;
  std::map<std::pair<Blame::Who, std::optional<int>>, Named> named_;
};

}  // namespace gauger::health
