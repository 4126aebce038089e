#pragma once

#include <deque>

#include "model/claim.h"

namespace gauger::ledger {

inline constexpr std::size_t kMostClaims = 20'000'000;

// A whole import, packed small. It is read and checked before the ledger is touched, and stored in the order of the
// ledger's index, so that each page is written once.
class ClaimBatch {
 public:
  // Throws past kMostClaims.
  void add(const Claim& claim);
  // By job for whole jobs, else by key. Rows of one run stay in their order.
  void sort();

  std::size_t size() const { return entries_.size(); }
  // Writes over `claim`, whose memory is used again.
  void unpack(std::size_t place, Claim& claim) const;

  // Whether the claim at `place` has the job, or else the key, of the one before it.
  bool repeats(std::size_t place) const { return place > 0 && entries_[place].order == entries_[place - 1].order; }

 private:
  struct Entry {
    std::string_view order;
    const char* packed;
  };

  // Each is filled without ever growing, so pointers into it hold.
  std::deque<std::string> blocks_;
  std::vector<Entry> entries_;
  std::string scratch_;
};

}  // namespace gauger::ledger
