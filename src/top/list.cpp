#include "top/list.h"

#include <numeric>
#include <utility>

#include "base/text.h"

namespace gauger::top {
namespace {

using enum Column::Kind;
using Family = std::vector<Row>;

// From this width on there are two spaces between columns.
constexpr int kRoomy = 100;

bool matches(const Row& row, const std::vector<std::string_view>& words) {
  std::string text = row.keywords + " " + row.note;
  for (const Cell& cell : row.cells) text.append(" ").append(cell.text);
  text = to_lower(text);
  return std::ranges::all_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

std::vector<Family> matching_families(std::vector<Row> rows, const std::string& filter) {
  const auto words = split(filter, ' ');
  const auto is_wanted = [&](const Row& row) { return filter.empty() || matches(row, words); };
  std::vector<Family> families;
  for (Row& row : rows) {
    if (!row.is_child || families.empty()) families.emplace_back();
    if (families.back().empty() || is_wanted(row)) families.back().push_back(std::move(row));
  }
  std::erase_if(families, [&](const Family& family) { return family.size() == 1 && !is_wanted(family.front()); });
  return families;
}

bool comes_before(const Cell& one, const Cell& other, bool descending) {
  if (one.figure.has_value() != other.figure.has_value()) return one.figure.has_value();
  if (one.figure) return descending ? one.figure > other.figure : one.figure < other.figure;
  return descending ? one.text > other.text : one.text < other.text;
}

// 0 if no row has anything in it.
int wanted_width(const List& list, std::size_t index) {
  const Column& column = list.columns[index];
  if (column.kind == kDrawing) return column.least;
  int width = 0;
  for (const Row& row : list.rows) width = std::max(width, Line(row.cells[index].text).width());
  if (width == 0) return 0;
  const int least = std::max(static_cast<int>(column.heading.size()), column.kind == kFigure ? column.least : 0);
  return std::clamp(width, least, column.most);
}

// 0 for a column that is left out.
std::vector<int> widths_of(const List& list, int room, int gap) {
  std::vector<std::size_t> by_rank(list.columns.size());
  std::iota(by_rank.begin(), by_rank.end(), 0);
  std::ranges::sort(by_rank, {}, [&](std::size_t index) { return list.columns[index].rank; });

  std::vector<int> widths(by_rank.size());
  std::vector<int> wanted(by_rank.size());
  room += gap;
  for (const std::size_t i : by_rank) {
    const Column& column = list.columns[i];
    wanted[i] = wanted_width(list, i);
    const int least = column.kind == kText && column.least > 0 ? std::min(column.least, wanted[i]) : wanted[i];
    if (least == 0) continue;
    if (least + gap > room) break;
    widths[i] = least;
    room -= least + gap;
  }
  const auto grow = [&](const auto& limit_of) {
    for (int before = 0; room != before;) {
      before = room;
      for (const std::size_t i : by_rank) {
        if (room == 0 || widths[i] == 0 || widths[i] >= limit_of(i)) continue;
        ++widths[i];
        --room;
      }
    }
  };
  grow([&](std::size_t i) { return wanted[i]; });
  grow([&](std::size_t i) { return list.columns[i].kind == kDrawing ? list.columns[i].most : 0; });
  return widths;
}

Line placed(std::string_view text, Ink ink, const Column& column, int width) {
  const Line line(text, ink);
  return Line().pad(column.kind == kFigure ? width - line.width() : 0).add(line).fit(width);
}

}  // namespace

bool is_descending(const List& list, Order order) {
  return (list.columns[order.column].kind == kFigure) != order.reversed;
}

void arrange(List& list, std::string_view filter, Order order) {
  list.total = list.rows.size();
  auto families = matching_families(std::exchange(list.rows, {}), to_lower(filter));
  std::ranges::stable_sort(families, [&](const Family& one, const Family& other) {
    return comes_before(one.front().cells[order.column], other.front().cells[order.column], is_descending(list, order));
  });
  for (Family& family : families) std::ranges::move(family, std::back_inserter(list.rows));
}

Lines draw_table(const List& list, int first, int count, std::optional<int> selected, int width) {
  const int gap = width < kRoomy ? 1 : 2;
  const auto widths = widths_of(list, width - 1, gap);
  Line headings(" ");
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] == 0) continue;
    headings.add(placed(list.columns[i].heading, Ink::kAccent, list.columns[i], widths[i]));
    headings.pad(std::min(headings.width() + gap, width));
  }

  Lines lines{headings};
  for (int place = first; place < std::min(first + count, static_cast<int>(list.rows.size())); ++place) {
    const Row& row = list.rows[static_cast<std::size_t>(place)];
    // A drawing would be upside down in reverse, so the selection's bar ends at the first.
    bool in_bar = place == selected;
    Line line = in_bar ? Line(">").reverse() : Line(" ");
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const Cell& cell = row.cells[i];
      in_bar = in_bar && !cell.drawing;
      Line piece = cell.drawing ? cell.drawing(widths[i])
                                : placed(cell.text, in_bar ? Ink::kPlain : cell.ink, list.columns[i], widths[i]);
      piece.pad(std::min(widths[i] + gap, width - line.width()));
      line.add(in_bar ? piece.reverse() : piece);
    }
    lines.push_back(std::move(line));
    if (list.row_height > 1) lines.push_back(Line("   └ ", Ink::kFaint).add(row.note));
  }
  return lines;
}

}  // namespace gauger::top
