#pragma once

#include "model/report.h"
#include "model/snapshot.h"

namespace gauger::views {

// All that an agent has booked for one owner since it started.
struct OwnerTotal {
  Owner owner;
  Amounts amounts;
};

// The page at /metrics. docs/metrics.md lists its series.
std::string metrics_page(const Snapshot& snapshot, const std::vector<OwnerTotal>& totals);

}  // namespace gauger::views
