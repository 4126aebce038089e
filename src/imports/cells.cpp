#include "imports/cells.h"

#include <algorithm>

#include "base/text.h"

namespace gauger::imports {

void cut_cells(std::string_view line, std::string_view separator, Cells& cells) {
  cells.clear();
  const auto find = [&] { return separator.size() == 1 ? line.find(separator.front()) : line.find(separator); };
  for (std::size_t end = find(); end != std::string_view::npos; end = find()) {
    cells.emplace_back(line.data(), end);
    line.remove_prefix(end + separator.size());
  }
  cells.push_back(line);
}

bool opens_quote(const Cells& cells) {
  return std::ranges::any_of(cells, [](std::string_view cell) { return trim(cell).starts_with('"'); });
}

// Were it not strict, a quote that is left open would swallow the rows up to the next one, unnoticed.
QuotedRow::QuotedRow() { ::csv_init(&parser_, CSV_STRICT); }

QuotedRow::~QuotedRow() { ::csv_free(&parser_); }

QuotedRow::State QuotedRow::start(std::string_view line, char separator) {
  ::csv_fini(&parser_, nullptr, nullptr, nullptr);
  ::csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  ::csv_set_term_func(&parser_, [](unsigned char c) -> int { return c == '\n'; });
  ::csv_set_blk_size(&parser_, 1 << 16);
  text_.clear();
  ends_.clear();
  bytes_ = 0;
  complete_ = false;
  return add(line);
}

QuotedRow::State QuotedRow::add(std::string_view line) {
  const auto end_cell = [](void* cell, std::size_t size, void* self) {
    auto& row = *static_cast<QuotedRow*>(self);
    row.text_.append(static_cast<const char*>(cell), size);
    row.ends_.push_back(row.text_.size());
  };
  const auto end_row = [](int, void* self) { static_cast<QuotedRow*>(self)->complete_ = true; };
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (::csv_parse(&parser_, part.data(), part.size(), end_cell, end_row, this) != part.size())
      return State::kMalformed;
    bytes_ += part.size();
  }
  return complete_ ? State::kComplete : State::kOpen;
}

void QuotedRow::get_cells(Cells& cells) const {
  cells.clear();
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    cells.emplace_back(text_.data() + start, end - start);
    start = end;
  }
}

}  // namespace gauger::imports
