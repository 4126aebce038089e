#pragma once

#include "gang/dispatcher.h"

namespace gauger::scheduler {

// Who waits and why, as of one plan.
struct Picture {
  std::vector<gang::Verdict> verdicts;
  std::vector<gang::GangStatus> gangs;
};

}  // namespace gauger::scheduler
