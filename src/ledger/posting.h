#pragma once

#include "ledger/ledger.h"

namespace gauger::ledger {

// Buckets older than this are merged into hours.
inline constexpr Seconds kQuarterHoursKept = 35 * kDay;

// Writes all of an agent's postings, or none. A node's postings come in the order of their times: those that
// the ledger has already passed change nothing.
void post(Ledger& ledger, const Postings& postings);

// Merges a short transaction's worth of old buckets into hours. Returns whether there may be more to do.
bool merge_old_buckets(Ledger& ledger, Seconds now);

}  // namespace gauger::ledger
