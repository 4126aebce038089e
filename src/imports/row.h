#pragma once

#include <optional>
#include <string>

#include "base/text.h"
#include "imports/input.h"
#include "imports/layout.h"

namespace gauger::imports {

// A column's place, if the table has it.
using Column = std::optional<std::size_t>;

// Fields, each with the column that is read for it.
using ColumnUses = std::vector<std::pair<std::string_view, Column>>;

// The cells of a row, and the means to say which of them is wrong.
class Row {
 public:
  Row(const Input& input, const Layout& layout, const Cells& cells, const Line& line)
      : input_(input), layout_(layout), cells_(cells), line_(line) {}

  // Empty if there is no such column.
  std::string_view text(Column column) const { return column ? trim(cells_[*column]) : std::string_view(); }
  // Refused if it is too long, or not UTF-8: mended, two names could become one.
  std::string name(Column column) const;
  // Cut short and mended rather than refused, so that no tenant can stop an import.
  std::string job_name(Column column) const;
  std::string hostlist(Column column) const;

  // What `parse` makes of a cell. An Error that it throws is given its place.
  template <class Parse>
  auto read(Column column, Parse parse) const {
    try {
      return parse(text(column));
    } catch (const Error& error) {
      fail(column, error.what());
    }
  }

  // "NAME:LINE: column COLUMN: cause".
  Error error(Column column, std::string_view cause) const;
  [[noreturn]] void fail(Column column, std::string_view cause) const { throw error(column, cause); }

 private:
  std::string checked_utf8(Column column, std::string_view cell) const;

  const Input& input_;
  const Layout& layout_;
  const Cells& cells_;
  const Line& line_;
};

}  // namespace gauger::imports
