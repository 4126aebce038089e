#pragma once

#include <set>

#include "scheduler/picture.h"
#include "scheduler/scribe.h"

namespace gauger::scheduler {

// Keeps the status of our gangs' PodGroups as their own schedulers would.
class PodGroups {
 public:
  std::vector<Write> statuses_of(const Picture& picture);

 private:
  // By UID. One that has lost all its pods stays ours.
  std::set<std::string> ours_;
};

}  // namespace gauger::scheduler
