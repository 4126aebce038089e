#pragma once

#include "ledger/billed.h"
#include "ledger/query.h"

namespace gauger::ledger {

// An adjustment falls on the first second of the month that bills it. These are the query's window's: those that were
// closed with their month, and those of the first open one. Called within a transaction.
std::vector<Adjustment> adjustments_of(Database& database, const std::vector<Closing>& closings, const Query& query);

}  // namespace gauger::ledger
