#pragma once

#include "gang/status.h"
#include "wire/json.h"

namespace gauger::scheduler {

// What a PodGroup's status follows from.
struct Progress {
  gang::Dialect dialect = gang::Dialect::kSig;
  std::string namespace_name;
  std::string name;
  std::string uid;
  gang::GangStatus::State state = gang::GangStatus::State::kIncomplete;
  std::string reason;
  bool lacks_room = false;
  std::int64_t min = 0;
  std::int64_t pods = 0;
  // Those that have ended too.
  std::int64_t bound = 0;
  std::int64_t running = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
};

// Of a gang that has its rules.
Progress progress_of(const gang::GangStatus& gang, bool lacks_room);

// The members of `status` that are to change in the object `group`, as a merge patch. Empty if none is.
wire::Json status_changes(const Progress& progress, const wire::Json& group, Instant now);

}  // namespace gauger::scheduler
