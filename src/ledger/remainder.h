#pragma once

#include "model/claim.h"

namespace gauger::ledger {

// So much of one model on one node for a time. The node or the model may be unknown.
struct Portion {
  std::string node;
  std::string model;
  Share share = 0;
  Interval time;

  bool operator==(const Portion&) const = default;
};

Share total_of(const Claim& claim);

// A claim's devices spread evenly over its nodes, but for the nodes and times where an agent `recorded` that run.
// With nothing recorded, the portions add up to the claim exactly.
std::vector<Portion> remainder_of(const Claim& claim, const std::vector<Portion>& recorded);

}  // namespace gauger::ledger
