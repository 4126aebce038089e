#pragma once

#include "ledger/run_store.h"
#include "model/postings.h"

namespace gauger::ledger {

// A settlement, and what its keys stand for.
struct Settling : Settlement {
  const RunRow* run = nullptr;
  const DeviceInfo* device = nullptr;
  Id device_id = 0;
};

// Makes the books of runs on devices agree with what is known of the time that they held them.
// Called within a transaction, after the spans that were posted with them.
void settle(Database& database, std::vector<Settling> settlings);

}  // namespace gauger::ledger
