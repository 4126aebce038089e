#pragma once

#include <functional>

#include "ledger/claim_batch.h"
#include "ledger/ledger.h"

namespace gauger::ledger {

struct Import {
  // `sacct` or `csv`.
  std::string source;
  // The file's name, for the record.
  std::string origin;
  Seconds time = 0;
  // Of the input's bytes. If they were imported before with other `options`, or only one of the two imports names a
  // `cluster`, this one takes that one's place.
  std::string fingerprint;
  std::string cluster;
  std::string options;
  ClaimBatch claims;
};

struct ImportOutcome {
  std::int64_t added = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  // The ledger has them from a newer dump.
  std::int64_t outdated = 0;
  // Runs from the same input, as it was read with other options.
  std::int64_t withdrawn = 0;
  // New runs that share a job id and some time with another run of an earlier import, and so may be that one.
  std::int64_t doubtful = 0;
};

// Calls `step` until it returns false, in as many short transactions as that takes. `committed` is called after
// each, so that it may block without keeping an agent out.
void in_short_transactions(Database& database, const std::function<bool()>& step,
                           const std::function<void()>& committed = {});

// Stages the claims in short transactions, between which an agent can write, and then publishes them all at once.
// If it fails or is killed before that, no report has changed. `progress` is told how many are staged.
ImportOutcome import_claims(Ledger& ledger, Import import, const std::function<void(std::size_t)>& progress = {});

}  // namespace gauger::ledger
