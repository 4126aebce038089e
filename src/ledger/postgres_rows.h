#pragma once

#include <libpq-fe.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

#include "ledger/postgres_dialect.h"

namespace gauger::ledger::postgres {

// The rows that a server has sent for one statement and that have not been read. Where all must be taken in at once,
// as when another statement runs meanwhile, those past a few megabytes wait in a temporary file.
class Rows {
 public:
  void add(const PGresult* result);

  bool is_empty() const { return unread_.empty() && blocks_read_ == spilled_sizes_.size() && filling_.empty(); }
  // Moves to the next row that has come, if there is one.
  bool next();
  Type type(int column) const { return types_.at(column); }
  std::optional<std::string_view> cell(int column) const { return cells_.at(column); }

  bool is_complete = false;
  // Its transaction failed, or its connection did.
  bool is_lost = false;
  std::int64_t changes = 0;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void spill();
  bool take_block();

  std::vector<Type> types_;
  // From old to new: the block that is being read, those in the file, and the one that is being filled. A block is
  // whole rows, and each cell a size and its bytes.
  std::string reading_;
  std::string_view unread_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::vector<std::size_t> spilled_sizes_;
  std::size_t blocks_read_ = 0;
  off_t bytes_read_ = 0;
  std::string filling_;
  std::vector<std::optional<std::string_view>> cells_;
};

}  // namespace gauger::ledger::postgres
