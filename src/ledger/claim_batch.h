#pragma once

#include <array>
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
  bool repeats(std::size_t place) const { return place > 0 && !entries_[place - 1].is_before(entries_[place]); }

 private:
  struct Entry {
    bool is_before(const Entry& other) const;

    // The first bytes of the job or key, which settle most comparisons without a look into the blocks.
    std::array<std::uint64_t, 2> head{};
    const char* packed = nullptr;
    std::uint32_t order_at = 0;
    std::uint32_t order_size = 0;
  };

  // Each is filled without ever growing, so pointers into it hold.
  std::deque<std::string> blocks_;
  std::vector<Entry> entries_;
  std::string scratch_;
};

}  // namespace gauger::ledger
