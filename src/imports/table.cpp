#include "imports/table.h"

#include <fmt/core.h>

#include "imports/limits.h"
#include "imports/numbers.h"

namespace gauger::imports {
namespace {

constexpr std::int64_t kRowsPerProgress = 4096;

// Also the mark with which DOS ended a file.
bool is_blank(std::string_view text) { return trim(text).empty() || text == "\x1a"; }

bool starts_with_digit(std::string_view cell) { return !trim(cell).empty() && is_digit(trim(cell).front()); }

// What psql and its like put round rows: `----+----` and `(3 rows)`.
bool is_frame(std::string_view text) {
  if (text.starts_with('(')) return trim(text).ends_with(" row)") || trim(text).ends_with(" rows)");
  return text.find_first_not_of("-=+|:,; \t") == std::string_view::npos && text.find("--") != std::string_view::npos;
}

// Turns lines into a header and rows.
class Table {
 public:
  Table(Input& input, const Dialect& dialect, RowReader& reader, const Sink& sink)
      : input_(input), dialect_(dialect), reader_(reader), sink_(sink) {}

  Summary read() {
    summary_.fingerprint = input_.read([this](const Line& line) { layout_ ? take(line) : keep(line); });
    if (!layout_) begin();
    if (open_row_) fail_quote("a quote is never closed");
    pass_over(summary_, remarks_, "line", "of title or comment");
    reader_.finish(summary_);
    return summary_;
  }

 private:
  void keep(const Line& line) {
    if (is_blank(line.text) || to_lower(line.text.substr(0, 4)) == "sep=") return;
    opening_.emplace_back(line.text);
    opening_places_.push_back({.number = line.number, .unended = line.unended});
    if (opening_.size() == kOpeningLines) begin();
  }

  void begin() {
    if (opening_.empty()) {
      if (dialect_.columns.empty()) throw Error(input_.name() + " is empty");
      return;
    }
    if (has_fixed_widths(opening_, dialect_)) {
      throw Error(fmt::format("{} has columns of fixed width; {}", input_.name(), reader_.how_to_make_input()));
    }
    layout_ = find_layout(opening_, dialect_);
    if (!layout_) {
      throw Error(fmt::format("{} has no separated columns in its first {} lines; {}", input_.name(), kOpeningLines,
                              reader_.how_to_make_input()));
    }
    const bool has_header = dialect_.columns.empty();
    const std::size_t titles = layout_->lines_before_rows - (has_header ? 1 : 0);
    start_columns(opening_places_[has_header ? titles : 0].number);
    for (std::size_t i = 0; i < opening_.size(); ++i) {
      const Line line{opening_[i], opening_places_[i].number, opening_places_[i].unended};
      if (i < titles) take_title(line);
      if (i >= layout_->lines_before_rows) take(line);
    }
  }

  void start_columns(std::int64_t line) {
    if (layout_->columns.size() > kMostColumns) {
      throw input_.error_at(line, "there are more than " + count_of(kMostColumns, "column"));
    }
    note_columns(reader_.begin(*layout_));
  }

  void note_columns(const ColumnUses& uses) {
    std::vector<std::string> left_out = layout_->columns;
    for (const auto& use : uses) {
      if (!use.second) continue;
      left_out[*use.second].clear();
      if (std::ranges::any_of(summary_.columns, [&](auto& noted) { return noted.first == use.first; })) continue;
      summary_.columns.emplace_back(use.first, valid_utf8(layout_->columns[*use.second]));
    }
    for (const std::string& name : left_out) {
      if (!name.empty()) summary_.columns_left_out.insert(valid_utf8(name));
    }
  }

  void take_title(const Line& line) {
    cut_cells(line.text, layout_->separator, cells_);
    if (cells_.size() >= layout_->columns.size() && std::ranges::count_if(cells_, starts_with_digit) >= 2) {
      throw input_.error_at(line.number, "this row comes before the header; move the header to the top");
    }
    ++remarks_;
  }

  void take(const Line& line) {
    if (open_row_) return take_quoted(quoted_.add(line.text), line);
    if (is_frame(line.text)) return;
    cut_cells(line.text, layout_->separator, cells_);
    if (cells_.size() == 1 && layout_->separator == dialect_.secret_separator) return;
    if (layout_->may_quote && line.text.find('"') != std::string_view::npos && opens_quote(cells_)) {
      const auto state = quoted_.start(line.text, layout_->separator.front());
      // In sacct's own output a quote is just part of a name.
      if (state == QuotedRow::State::kComplete || !dialect_.unescaped) {
        open_row_ = line.number;
        return take_quoted(state, line);
      }
    }
    if (cells_.size() > layout_->columns.size() && !is_header()) reader_.mend(cells_);
    take_cells(line);
  }

  void take_quoted(QuotedRow::State state, const Line& line) {
    if (state == QuotedRow::State::kMalformed) fail_quote("a quote is never closed, or one in the cell is not doubled");
    if (quoted_.bytes() > kLongestRow) fail_quote("a quote is not closed within " + count_of(kLongestRow, "byte"));
    if (state == QuotedRow::State::kOpen) return;
    quoted_.get_cells(cells_);
    take_cells({.number = *std::exchange(open_row_, std::nullopt), .unended = line.unended});
  }

  [[noreturn]] void fail_quote(std::string_view cause) {
    quoted_.get_cells(cells_);
    Row(input_, *layout_, cells_, {.number = *open_row_}).fail(cells_.size(), cause);
  }

  void take_cells(const Line& line) {
    if (std::ranges::all_of(cells_, is_blank)) return;
    if (is_header()) {
      layout_->columns.clear();
      for (const auto cell : cells_) layout_->columns.emplace_back(trim(cell));
      return start_columns(line.number);
    }
    const Row row(input_, *layout_, cells_, line);
    if (cells_.size() != layout_->columns.size()) {
      if (cells_.front().starts_with('#')) {
        ++remarks_;
        return;
      }
      fit_width(row);
    }
    reader_.take(row);
    if (line.unended && dialect_.count_known({layout_->columns.back()}) > 0) {
      summary_.warnings.push_back(fmt::format(
          "line {} has no line end; if the input was cut off there, import the whole of it again", line.number));
    }
    if (++summary_.rows % kRowsPerProgress == 0 && sink_.progress)
      sink_.progress({summary_.rows, input_.fraction_read()});
  }

  // Every row that bills has a number in it, so no name can pass for a header.
  bool is_header() const {
    return std::ranges::none_of(cells_, starts_with_digit) && dialect_.count_known(cells_) >= 3;
  }

  // Empty cells past the last column, and columns with no name, may come and go.
  void fit_width(const Row& row) {
    const auto& columns = layout_->columns;
    const std::size_t found = cells_.size();
    while (cells_.size() > columns.size() && is_blank(cells_.back())) cells_.pop_back();
    while (cells_.size() < columns.size() && columns[cells_.size()].empty()) cells_.emplace_back();
    if (cells_.size() == columns.size()) return;
    const std::string counts = fmt::format("the row has {} and {} names {}", count_of(std::int64_t(found), "cell"),
                                           dialect_.columns.empty() ? "the header" : "--columns", columns.size());
    if (found < columns.size()) {
      const char* hint = "; if a job's name has a line break, join the lines, or let gauger run sacct itself";
      row.fail(cells_.size(), "missing, as " + counts + (dialect_.unescaped && found == 1 ? hint : ""));
    }
    const std::string cure = dialect_.unescaped ? std::string(reader_.how_to_make_input())
                                                : "quote each cell that has " + quote(layout_->separator) + " in it";
    row.fail(columns.size(), counts + "; " + cure);
  }

  Input& input_;
  const Dialect& dialect_;
  RowReader& reader_;
  const Sink& sink_;
  std::vector<std::string> opening_;
  std::vector<Line> opening_places_;
  std::optional<Layout> layout_;
  Cells cells_;
  QuotedRow quoted_;
  // The line on which a row began, while a quote in it is open.
  std::optional<std::int64_t> open_row_;
  std::int64_t remarks_ = 0;
  Summary summary_;
};

}  // namespace

Summary read_table(Input& input, const Dialect& dialect, RowReader& reader, const Sink& sink) {
  return Table(input, dialect, reader, sink).read();
}

std::string list_columns(const std::vector<std::string>& columns) {
  constexpr std::size_t kMostListed = 40;
  std::vector<std::string> names;
  for (const std::string& name : columns) {
    if (!name.empty() && names.size() < kMostListed) names.push_back(printable(name.substr(0, 40)));
  }
  return join(names, ", ") + (columns.size() > kMostListed ? ", ..." : "");
}

void pass_over(Summary& summary, std::int64_t count, std::string_view noun, std::string_view which) {
  if (count > 0) summary.passed_over.push_back(count_of(count, noun).append(which.empty() ? "" : " ").append(which));
}

void warn_of(Summary& summary, std::int64_t count, std::string_view noun, std::string_view rest) {
  if (count > 0) summary.warnings.push_back(count_of(count, noun).append(" ").append(rest));
}

}  // namespace gauger::imports
