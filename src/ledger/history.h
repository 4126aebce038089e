#pragma once

#include "ledger/ledger.h"

// The events and the summaries of ended processes, which a ledger keeps beside its books.
namespace gauger::ledger {

// These two are called within a transaction, the second once the postings' runs and devices are saved.
void post_events(Database& database, const Postings& postings);
void post_processes(Database& database, const Postings& postings);

// A node's events that have ids, by rising id. The ledger is in the newest format.
std::vector<Event> numbered_events(Ledger& ledger, std::string_view node);

// Of every ended process of that node that had this PID.
std::vector<ProcessSummary> stays_of(Ledger& ledger, std::string_view node, int pid);

}  // namespace gauger::ledger
