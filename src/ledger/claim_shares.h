#pragma once

#include <map>

#include "ledger/claim_store.h"
#include "ledger/remainder.h"

namespace gauger::ledger {

// What agents recorded of a claim's job within its time, by the span's id.
using Recorded = std::map<Id, Portion>;

// For each claim, the part of what is `recorded` for it that is its own. That is all of it for a whole job. Tasks use
// it up in their order, so that no holding stands for two of them.
std::vector<std::vector<Portion>> share_out(const std::vector<const Claim*>& claims,
                                            const std::vector<Recorded>& recorded);

}  // namespace gauger::ledger
