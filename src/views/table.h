#pragma once

#include <string>
#include <vector>

namespace gauger::views {

// Columns of text for a terminal. Cells are made printable, so they may hold anybody's words.
class Table {
 public:
  void add_text_column(std::string heading);
  // Aligned to the right.
  void add_number_column(std::string heading);
  // One cell for each column.
  void add_row(const std::vector<std::string>& cells);

  bool empty() const { return rows_.size() == 1; }
  // Leaves out the columns in which every cell is empty.
  std::string render() const;

 private:
  struct Column {
    bool is_number = false;
    bool is_used = false;
    std::size_t width = 0;
  };

  void add_column(std::string heading, bool is_number);

  std::vector<Column> columns_;
  // The headings first.
  std::vector<std::vector<std::string>> rows_{1};
};

}  // namespace gauger::views
