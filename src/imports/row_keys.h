#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/claim.h"

namespace gauger::imports {

// Gives a table's row the key under which the ledger looks for it: its id, or else its job and start.
// Ledgers hold these keys, so a change in how they are made would count every imported row again.
class RowKeys {
 public:
  RowKeys();

  // `id` is the row's run or pod UID, or empty. `claim.held` is as the row gives it.
  std::string key_of(const Claim& claim, std::string_view id);

  // How many rows had the id of an earlier one.
  std::int64_t repeated_ids() const { return repeated_ids_; }

 private:
  bool is_repeated(std::uint64_t print);
  std::size_t slot_of(std::uint64_t print) const;

  // An open hash table, with 0 in its free slots. A node for each row would take several times the memory and the time.
  std::vector<std::uint64_t> prints_;
  std::size_t used_ = 0;
  // Unknown to whoever wrote the rows, who so cannot aim them all at one slot.
  std::uint64_t scatter_;
  std::int64_t repeated_ids_ = 0;
};

}  // namespace gauger::imports
