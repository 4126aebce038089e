#pragma once

#include "ledger/claim_batch.h"
#include "ledger/claim_store.h"

// How a table's rows meet those of earlier tables. Many may share a key, and their order says nothing.
namespace gauger::ledger {

struct Twin {
  // The stored row that is the same task; 0 if none.
  Id id = 0;
  // For a new task, the next number that its key has free.
  std::int64_t number = 1;
};

// One for each claim of a sorted batch. No stored row is the twin of two.
std::vector<Twin> find_twins(Database& database, const ClaimBatch& claims);

// Makes the key of a new task its own.
void number_key(std::string& key, const Twin& twin);

}  // namespace gauger::ledger
