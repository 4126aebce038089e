#pragma once

#include "ledger/claim_store.h"

namespace gauger::ledger {

// How many new rows, from `first_claim` on, share a job and some time with an earlier import's row, and so may count it
// again. `is_met` tells by id the rows that were found to be the same run as another; those are beyond doubt.
std::int64_t count_doubtful(Database& database, Id first_claim, const std::vector<bool>& is_met);

}  // namespace gauger::ledger
