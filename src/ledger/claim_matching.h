#pragma once

#include "ledger/claim_store.h"

// How an imported row meets those of earlier dumps.
namespace gauger::ledger {

// For a whole job, the rows of the same attempt that no import has replaced. Called within a transaction.
std::vector<ClaimRow> earlier_rows_of(Database& database, const Claim& claim);
std::vector<std::vector<ClaimRow>> earlier_rows_of_each(Database& database, std::span<const Claim> claims);

// It comes from a dump that was made before the stored one's.
bool is_older(const Claim& claim, const Claim& stored);

// Gives a newer row what only the stored one knew.
void inherit(Claim& claim, const Claim& stored);

}  // namespace gauger::ledger
