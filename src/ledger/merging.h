#pragma once

#include "ledger/importing.h"

namespace gauger::ledger {

struct MergeOutcome {
  // Of agents, past those that had been shipped or merged from this very ledger.
  std::int64_t spans = 0;
  ImportOutcome imports;
  // Held time from Prometheus that was added.
  DeviceTime history = 0;
};

// Adds all that a SQLite ledger of any format has to `into`, in short transactions, and leaves the file as it is.
// What `into` has already is not added again, so a merge that was cut short can simply be repeated.
MergeOutcome merge_ledger(Ledger& from, Ledger& into);

}  // namespace gauger::ledger
