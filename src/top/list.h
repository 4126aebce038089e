#pragma once

#include <functional>

#include "model/snapshot.h"
#include "top/line.h"

namespace gauger::top {

struct Column {
  // Figures stand to the right and sort from the largest down. A drawing takes the room that is left.
  enum class Kind { kText, kFigure, kDrawing };

  std::string_view heading;
  Kind kind = Kind::kText;
  // In a narrow terminal the columns with the highest rank go first.
  int rank = 0;
  // Text may be cut down to `least`, and figures get that much, so that they stay in place. 0 is as much as it needs.
  int least = 0;
  int most = 48;
};

struct Cell {
  std::string text;
  Ink ink = Ink::kPlain;
  // What it sorts by, before its text. A cell without one comes last.
  Figure figure;
  std::function<Line(int width)> drawing;
};

// What a row is about: a device, and at most one thing on it.
struct Subject {
  const Device* device = nullptr;
  const Tenant* tenant = nullptr;
  const Process* process = nullptr;
  const Incident* incident = nullptr;
};

struct Row {
  // The same from one snapshot to the next.
  std::string key;
  Subject subject;
  std::vector<Cell> cells;
  // What a filter finds besides the cells.
  std::string keywords;
  // A second line.
  std::string note;
  // It stays under the last row that is not a child.
  bool is_child = false;
};

struct List {
  std::string_view title;
  std::span<const Column> columns;
  // In place of the rows, if there are none.
  std::string_view when_empty;
  // 2 if they have notes.
  int row_height = 1;
  std::vector<Row> rows;
  // Before the filter.
  std::size_t total = 0;
};

struct Order {
  std::size_t column = 0;
  bool reversed = false;
};

bool is_descending(const List& list, Order order);
// Keeps the rows that have every word of `filter`, in either case, and the parents of those; then sorts them.
void arrange(List& list, std::string_view filter, Order order);

// The headings, and `count` rows from `first` on.
Lines draw_table(const List& list, int first, int count, std::optional<int> selected, int width);

}  // namespace gauger::top
