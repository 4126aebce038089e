#include "views/table.h"

#include <fmt/format.h>

#include "base/text.h"

namespace gauger::views {
namespace {

// A longer cell is shown whole, and pushes only its own row out of line.
constexpr std::size_t kWidestColumn = 64;

// In a terminal's cells. fmt knows which letters take two, and tells it by the padding that it adds.
std::size_t width_of(const std::string& text) {
  return text.empty() ? 0 : 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

}  // namespace

void Table::add_text_column(std::string heading) { add_column(std::move(heading), false); }
void Table::add_number_column(std::string heading) { add_column(std::move(heading), true); }

void Table::add_column(std::string heading, bool is_number) {
  heading = printable(heading);
  columns_.push_back({.is_number = is_number, .width = width_of(heading)});
  rows_.front().push_back(std::move(heading));
}

void Table::add_row(const std::vector<std::string>& cells) {
  auto& row = rows_.emplace_back();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::string& cell = row.emplace_back(printable(cells.at(i)));
    columns_[i].is_used = columns_[i].is_used || !cell.empty();
    columns_[i].width = std::max(columns_[i].width, std::min(width_of(cell), kWidestColumn));
  }
}

std::string Table::render() const {
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = columns_[i];
      if (!column.is_used) continue;
      line += column.is_number ? fmt::format("{:>{}}  ", row[i], column.width)
                               : fmt::format("{:<{}}  ", row[i], column.width);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace gauger::views
