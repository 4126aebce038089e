#pragma once

#include <unordered_set>

#include "ledger/claim_batch.h"
#include "ledger/claim_matching.h"
#include "ledger/claim_twins.h"

namespace gauger::ledger {

// Finds the stored rows that an import's claims meet. A server is asked for many claims at once, and again only for
// those whose job has been written since.
class Lookahead {
 public:
  // `is_first`: the ledger has no earlier import.
  Lookahead(Database& database, const ClaimBatch& claims, const std::vector<Twin>& twins, bool is_first)
      : database_(database), claims_(claims), twins_(twins), is_first_(is_first) {}

  // Called in the transaction that stages these places.
  void ask(std::size_t first, std::size_t end);
  std::vector<ClaimRow> earlier_rows(std::size_t place, const Claim& claim);
  // A row of this run has been stored or replaced.
  void note_written(const Run& run);

 private:
  bool may_have_earlier_rows(std::size_t place, const Claim& claim) const;

  Database& database_;
  const ClaimBatch& claims_;
  const std::vector<Twin>& twins_;
  bool is_first_;
  std::unordered_map<std::size_t, std::vector<ClaimRow>> answers_;
  // Job ids and aliases.
  std::unordered_set<std::string> written_;
};

}  // namespace gauger::ledger
