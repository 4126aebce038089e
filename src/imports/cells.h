#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace gauger::imports {

// As written, with any spaces round them.
using Cells = std::vector<std::string_view>;

// Cuts at every separator, whatever the quotes. The cells point into `line`.
void cut_cells(std::string_view line, std::string_view separator, Cells& cells);

// Some cell of a line that `cut_cells` has cut starts with a quote.
bool opens_quote(const Cells& cells);

// Cuts rows with quoted cells, which may hold separators and line ends.
class QuotedRow {
 public:
  enum class State { kComplete, kOpen, kMalformed };

  QuotedRow();
  ~QuotedRow();
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;

  State start(std::string_view line, char separator);
  // While the row is kOpen.
  State add(std::string_view line);

  // Those that are complete. They are valid until the next line.
  void get_cells(Cells& cells) const;
  std::size_t bytes() const { return bytes_; }

 private:
  csv_parser parser_{};
  std::string text_;
  std::vector<std::size_t> ends_;
  std::size_t bytes_ = 0;
  bool complete_ = false;
};

}  // namespace gauger::imports
