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

struct JobOrPod {
  std::string job;
  std::string pod_uid;
};

std::string encode_devices(const std::vector<DeviceCount>& devices);
std::vector<DeviceCount> decode_devices(std::string_view text);

// `SELECT ... FROM claims`, for `read_claims`.
const std::string& select_claims();
ClaimRow read_claim(Statement& row);
std::vector<ClaimRow> read_claims(Statement& rows);

void insert_claim(Database& database, const ClaimRow& row);

// The newest import that has been published; 0 if none.
Id last_published(Database& database);

// The jobs, and the pods without one, of the claims that meet `condition`.
std::vector<JobOrPod> jobs_of_claims(Database& database, const std::string& condition, Id value);

// Works out anew what agents' spans leave of its claims. Those that are published also give the agents' runs their
// names and final state.
void reconcile_claims_of(Database& database, const JobOrPod& job);

// After an agent has written this run.
void reconcile_claims_of(Database& database, const Run& run);

}  // namespace gauger::ledger
