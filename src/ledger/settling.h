#pragma once

#include "ledger/run_store.h"
#include "model/postings.h"

namespace gauger::ledger {

// Makes the books of one run on one device agree with what is known of the time that it held it.
// Called within a transaction, after the spans that were posted with it.
void settle(Database& database, const Settlement& settlement, const RunRow& run, Id device_id);

}  // namespace gauger::ledger
