#pragma once

#include <functional>

#include "gang/status.h"
#include "kube/watch.h"

namespace gauger::gang {

// The gangs of a cluster at one moment.
struct Survey {
  Instant time;
  std::vector<GangStatus> gangs;
};

// Follows a cluster's gangs, under any scheduler, and changes nothing. Any thread may call it.
class Watcher {
 public:
  virtual ~Watcher() = default;
  // The newest; null until every first list is complete.
  virtual std::shared_ptr<const Survey> survey() const = 0;
  virtual kube::WatchStatus status() const = 0;
};

// `on_survey`, if given, is called on the watcher's thread about once a second, whether or not anything has changed,
// but only while the survey is current. It may take its time.
std::unique_ptr<Watcher> watch_gangs(std::shared_ptr<kube::Api> api, const Clock& clock,
                                     std::function<void(const Survey&)> on_survey = {});

// A survey, with what its watch said of it.
struct Sighting {
  Survey survey;
  kube::WatchStatus status;
};

// Lists everything once. Throws as Api::call does.
Sighting survey_once(kube::Api& api, const Clock& clock);

}  // namespace gauger::gang
