#pragma once

#include "ledger/ledger.h"
#include "model/gang_wait.h"

// What hubs have seen of gangs. These are the only writers of its three tables.
namespace gauger::ledger {

// False for a ledger of an older format.
bool can_hold_gangs(Database& database);

// Adds it to what the ledger has, in one transaction. A run that has a gang keeps it, and one that the ledger does not
// have yet gets its gang when it comes.
void store_gangs(Ledger& ledger, const GangHistory& history);

// Adds all that `from` has of gangs, a day to a transaction.
void merge_gangs(Ledger& from, Ledger& into);

// Within a transaction, for runs that are new to the ledger: by key, the gangs that were kept for them.
std::map<std::string, std::string> take_gang_names(Database& database, const std::vector<std::string_view>& run_keys);

// Those that meet or touch `time`, `joined`.
std::vector<Interval> times_tracked(Database& database, Interval time);

}  // namespace gauger::ledger
