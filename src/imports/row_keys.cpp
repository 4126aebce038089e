#include "imports/row_keys.h"

#include <unistd.h>

#include <bit>
#include <utility>

#include "base/error.h"

namespace gauger::imports {
namespace {

void append_part(std::string& key, std::string_view name) {
  if (!name.empty()) key += '/';
  for (const char c : name) {
    if (c == '/' || c == '#' || c == '@' || c == '\\') key += '\\';
    key += c;
  }
}

}  // namespace

RowKeys::RowKeys() : prints_(1024) {
  if (::getentropy(&scatter_, sizeof scatter_) != 0) throw system_failure("cannot get random bytes");
  scatter_ |= 1;
}

std::string RowKeys::key_of(const Claim& claim, std::string_view id) {
  std::string key;
  key.reserve(64);
  key = "csv";
  // Rows are stored in the order of their keys, so with the job in front the ledger's index of jobs fills in order too.
  append_part(key, id.empty() ? claim.run.owner.job : claim.run.owner.cluster);
  if (id.empty()) {
    key.append(kBeforeStart).append(std::to_string(claim.held.from));
  } else {
    append_part(key, id);
    repeated_ids_ += is_repeated(std::hash<std::string>{}(key) | 1U) ? 1 : 0;
  }
  return key;
}

bool RowKeys::is_repeated(std::uint64_t print) {
  if (used_ * 4 >= prints_.size() * 3) {
    for (const std::uint64_t old : std::exchange(prints_, std::vector<std::uint64_t>(prints_.size() * 2))) {
      if (old != 0) prints_[slot_of(old)] = old;
    }
  }
  if (std::exchange(prints_[slot_of(print)], print) != 0) return true;
  ++used_;
  return false;
}

std::size_t RowKeys::slot_of(std::uint64_t print) const {
  std::size_t slot = print * scatter_ >> (64 - std::countr_zero(prints_.size()));
  while (prints_[slot] != 0 && prints_[slot] != print) slot = (slot + 1) & (prints_.size() - 1);
  return slot;
}

}  // namespace gauger::imports
