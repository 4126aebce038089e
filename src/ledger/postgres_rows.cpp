#include "ledger/postgres_rows.h"

#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace gauger::ledger::postgres {
namespace {

constexpr std::size_t kMostBytesHeld = 2 << 20;
constexpr int kNullSize = -1;

Error no_room_for_rows() { return system_failure("cannot keep the ledger's rows in a temporary file in /tmp"); }

}  // namespace

void Rows::add(const PGresult* result) {
  const int columns = PQnfields(result);
  while (std::ssize(types_) < columns) types_.push_back(Type{PQftype(result, static_cast<int>(types_.size()))});
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < columns; ++column) {
      const int size = PQgetisnull(result, row, column) != 0 ? kNullSize : PQgetlength(result, row, column);
      filling_.append(reinterpret_cast<const char*>(&size), sizeof size);
      if (size > 0) filling_.append(PQgetvalue(result, row, column), size);
    }
  }
  if (filling_.size() > kMostBytesHeld) spill();
}

void Rows::spill() {
  if (!file_) file_.reset(std::tmpfile());
  if (!file_ || std::fwrite(filling_.data(), filling_.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0) {
    throw no_room_for_rows();
  }
  spilled_sizes_.push_back(filling_.size());
  filling_.clear();
}

bool Rows::take_block() {
  if (blocks_read_ < spilled_sizes_.size()) {
    reading_.resize(spilled_sizes_[blocks_read_++]);
    if (::pread(::fileno(file_.get()), reading_.data(), reading_.size(), bytes_read_) != std::ssize(reading_)) {
      throw no_room_for_rows();
    }
    bytes_read_ += std::ssize(reading_);
  } else {
    reading_.swap(filling_);
    filling_.clear();
  }
  unread_ = reading_;
  return !unread_.empty();
}

bool Rows::next() {
  cells_.clear();
  if (unread_.empty() && !take_block()) return false;
  while (cells_.size() < types_.size()) {
    int size = 0;
    std::memcpy(&size, unread_.data(), sizeof size);
    unread_.remove_prefix(sizeof size);
    cells_.push_back(size == kNullSize ? std::nullopt : std::optional(unread_.substr(0, size)));
    unread_.remove_prefix(std::max(size, 0));
  }
  return true;
}

}  // namespace gauger::ledger::postgres
