#pragma once

#include "ledger/rows.h"
#include "model/claim.h"

// Imported rows, and how they give way to what agents recorded. All are called within a transaction.
namespace gauger::ledger {

// The numbers are stored in ledgers.
enum class Overlap { kNone = 0, kUnnamed = 1, kNamed = 2 };

struct ClaimRow {
  Id id = 0;
  Id import_id = 0;
  Id replaced_by = 0;
  Overlap overlap = Overlap::kNone;
  Claim claim;
};

std::string encode_devices(const std::vector<DeviceCount>& devices);
std::vector<DeviceCount> decode_devices(std::string_view text);

// `SELECT ... FROM claims`, for `read_claims`.
const std::string& select_claims();
std::vector<ClaimRow> read_claims(Statement& rows);

void insert_claim(Database& database, const ClaimRow& row);

// Every claim, published or not, that may be of the same job.
std::vector<ClaimRow> claims_of_job(Database& database, const Run& run);

// The newest import that has been published; 0 if none.
Id last_published(Database& database);

// Works out anew what agents' spans leave of a claim. If `published`, their runs also get its names and final state.
void reconcile(Database& database, const ClaimRow& row, bool published);

// After an agent has written this run.
void reconcile_claims_of(Database& database, const Run& run);

}  // namespace gauger::ledger
