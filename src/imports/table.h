#pragma once

#include "imports/readers.h"
#include "imports/row.h"

namespace gauger::imports {

// Gives meaning to the rows of a table.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Before the first row, and again at each later header, as where dumps were joined.
  virtual ColumnUses begin(const Layout& layout) = 0;
  // May join the cells of a line that has too many. They all point into that line.
  virtual void mend(Cells& /*cells*/) const {}
  virtual void take(const Row& row) = 0;
  // After the last row.
  virtual void finish(Summary& summary) = 0;
  // The cure for input that is no table.
  virtual std::string_view how_to_make_input() const = 0;
};

Summary read_table(Input& input, const Dialect& dialect, RowReader& reader, const Sink& sink);

// For a message.
std::string list_columns(const std::vector<std::string>& columns);

// Adds "3 steps" or "1 job that never started" to what was passed over, unless there were none.
void pass_over(Summary& summary, std::int64_t count, std::string_view noun, std::string_view which = "");
// Adds a warning that starts with a count, unless that is 0.
void warn_of(Summary& summary, std::int64_t count, std::string_view noun, std::string_view rest);

}  // namespace gauger::imports
