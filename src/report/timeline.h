#pragma once

#include "model/timeline.h"
#include "report/request.h"

namespace gauger::report {

// The step, or else the most points that a step which is chosen should give.
struct Grain {
  std::optional<Seconds> step;
  std::size_t most_points = 200;
};

// The start of each point and the end of the last. Steps up to a day start anew at each midnight of the zone, and
// longer ones, which are whole weeks, on a Monday.
std::vector<Seconds> edges_of(Interval window, Seconds step, const settings::Zone& zone);

// Called within a transaction. Throws UsageError for too many points, and NotFound for a job that has no time to cover.
Timeline read_timeline(ledger::Ledger& ledger, const ledger::Query& query, const Grain& grain);

std::string answer_timeline(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
