#pragma once

#include "ledger/ledger.h"
#include "ledger/rows.h"
#include "ledger/shipment.h"

// The events and the summaries of ended processes, which a ledger keeps beside its books.
namespace gauger::ledger {

// These two are called within a transaction, the second once the postings' runs and devices are saved.
void post_events(Database& database, const Postings& postings);
void post_processes(Database& database, const Postings& postings);

struct StayRow {
  Id device_id = 0;
  Id run_id = 0;
  ProcessSummary stay;
};

// For shipments, within a transaction: the rows with a revision above `after` and at most `until`, and their writers.
std::vector<ShippedEvent> events_revised(Database& database, Revision after, Revision until);
std::vector<StayRow> stays_revised(Database& database, Revision after, Revision until);
void store_events(Database& database, const std::vector<ShippedEvent>& events);
void store_stays(Database& database, const std::vector<StayRow>& stays);

inline constexpr std::size_t kMostClusterRecords = 100'000;
// Keeps that many events and ended processes, the newest. Shipments leave this to the hub's upkeep.
void trim_history(Ledger& ledger);

// A node's events that have ids, by rising id. The ledger is in the newest format.
std::vector<Event> numbered_events(Ledger& ledger, std::string_view node);

// Of every ended process of that node that had this PID.
std::vector<ProcessSummary> stays_of(Ledger& ledger, std::string_view node, int pid);

}  // namespace gauger::ledger
