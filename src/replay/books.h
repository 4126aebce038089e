#pragma once

#include "ledger/query.h"
#include "replay/jobs.h"
#include "replay/nodes.h"

// What a replay takes from a ledger. Both are called within a transaction.
namespace gauger::replay {

// The runs that `report --by run` has for the query. Those of one gang that were all running at some moment are one
// job.
Workload workload_of(ledger::Ledger& ledger, ledger::Query query);

// Those whose devices were watched in the query's window. An import names none.
Nodes nodes_of(ledger::Ledger& ledger, const ledger::Query& query);

}  // namespace gauger::replay
