#pragma once

#include <optional>
#include <string>
#include <vector>

#include "imports/cells.h"

namespace gauger::imports {

// What a reader knows of its tables before it sees one.
struct Dialect {
  // The columns that it reads, as `plain_name` gives them. They tell a header from a title.
  std::vector<std::string> known;
  // The columns of a table that has no header.
  std::vector<std::string> columns;
  // As sacct writes: the separator may be any text, and nothing is quoted unless a spreadsheet has saved it again.
  bool unescaped = false;
  // A separator that no cell can hold. If the header has it, a line without it is the rest of the cell before.
  std::string secret_separator;

  std::size_t count_known(const Cells& cells) const;
};

struct Layout {
  std::string separator;
  bool may_quote = false;
  // A separator at the end of each line makes a last column with no name.
  std::vector<std::string> columns;
  // How many of the opening lines are titles or the header.
  std::size_t lines_before_rows = 0;
};

// A column's name with no regard to case, spaces, hyphens and underscores.
std::string plain_name(std::string_view name);

// The opening lines have a header with dashes under each name and only spaces between, as sacct prints by default.
bool has_fixed_widths(const std::vector<std::string>& lines, const Dialect& dialect);

// From a table's opening lines, none of them blank. Nothing if no separator makes a table of them.
std::optional<Layout> find_layout(const std::vector<std::string>& lines, const Dialect& dialect);

}  // namespace gauger::imports
