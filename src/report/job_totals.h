#pragma once

#include "ledger/query.h"
#include "model/summary.h"

namespace gauger::report {

// Gives the summary its `top` largest jobs, its states, and its own and its users' counts of jobs. The summary has
// its window, the books' extent and its users. Called within a transaction.
void add_jobs(ledger::Database& database, const ledger::Query& query, std::size_t top, Summary& summary);

}  // namespace gauger::report
