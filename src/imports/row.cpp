#include "imports/row.h"

#include <fmt/core.h>

#include "base/hostlist.h"
#include "imports/limits.h"
#include "imports/numbers.h"

namespace gauger::imports {

std::string Row::name(Column column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) return {};
  if (cell.size() > kLongestName) fail(column, quote(cell) + " is longer than " + count_of(kLongestName, "byte"));
  return checked_utf8(column, cell);
}

std::string Row::job_name(Column column) const { return valid_utf8(text(column).substr(0, kLongestName)); }

std::string Row::hostlist(Column column) const {
  const std::string_view list = text(column);
  if (is_absent(list)) return {};
  const auto is_syntax = [](char c) { return c == '[' || c == ']' || c == ','; };
  if (std::ranges::any_of(list, is_syntax) || list.size() > 64) read(column, count_hosts);
  return checked_utf8(column, list);
}

std::string Row::checked_utf8(Column column, std::string_view cell) const {
  std::string valid = valid_utf8(cell);
  // Each bad byte has become three.
  if (valid.size() != cell.size()) {
    fail(column,
         quote(cell) + " is not UTF-8; save the file as UTF-8, or convert it, as with iconv -f CP1252 -t UTF-8");
  }
  return valid;
}

Error Row::error(Column column, std::string_view cause) const {
  std::string place;
  if (column) {
    const bool is_named = *column < layout_.columns.size() && !layout_.columns[*column].empty();
    place = fmt::format("column {}: ", is_named ? printable(layout_.columns[*column]) : std::to_string(*column + 1));
  }
  const char* doubt = line_.unended ? " (the input stops in this line; was it cut off?)" : "";
  return input_.error_at(line_.number, fmt::format("{}{}{}", place, cause, doubt));
}

}  // namespace gauger::imports
