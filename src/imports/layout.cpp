#include "imports/layout.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace gauger::imports {
namespace {

// No table can be read with fewer columns, and a title seldom names as many.
constexpr std::size_t kSureHeader = 3;

bool is_filled(std::string_view cell) { return !trim(cell).empty(); }

// sacct's --delimiter: the first stretch of characters that no id, name or time has.
std::string first_punctuation(std::string_view line) {
  const auto in_value = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(" \"_-.+[]").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const auto* start = std::ranges::find_if_not(line, in_value);
  return {start, std::find_if(start, line.end(), in_value)};
}

std::vector<std::string> separators_for(std::string_view line, const Dialect& dialect) {
  std::vector<std::string> separators{"|", "\t", ";", ","};
  if (std::string other = first_punctuation(line); dialect.unescaped && !other.empty()) {
    separators.push_back(std::move(other));
  }
  return separators;
}

class Cutter {
 public:
  const Cells& operator()(std::string_view line, std::string_view separator) {
    cut_cells(line, separator, cells_);
    if (separator.size() == 1 && opens_quote(cells_) &&
        quoted_.start(line, separator.front()) == QuotedRow::State::kComplete) {
      quoted_.get_cells(cells_);
    }
    return cells_;
  }

 private:
  Cells cells_;
  QuotedRow quoted_;
};

std::optional<Layout> find_header(const std::vector<std::string>& lines, const Dialect& dialect) {
  Cutter cut;
  std::optional<Layout> best;
  std::pair<std::size_t, std::ptrdiff_t> best_score;
  for (std::size_t i = 0; i < lines.size() && best_score.first < kSureHeader; ++i) {
    for (const std::string& separator : separators_for(lines[i], dialect)) {
      const Cells& cells = cut(lines[i], separator);
      const std::pair score{dialect.count_known(cells), std::ranges::count_if(cells, is_filled)};
      if (score.second < 2 || score <= best_score) continue;
      best_score = score;
      best = Layout{.separator = separator, .lines_before_rows = i + 1};
      for (const auto cell : cells) best->columns.emplace_back(trim(cell));
    }
  }
  return best;
}

std::size_t count_titles(const std::vector<std::string>& lines, const Layout& layout) {
  Cutter cut;
  const auto is_title = [&](const std::string& line) {
    const Cells& cells = cut(line, layout.separator);
    const auto filled = std::ranges::count_if(cells, is_filled);
    return filled <= 1 || (filled == 2 && cells.size() * 2 < layout.columns.size());
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(lines, is_title) - lines.begin());
}

std::optional<Layout> fit_columns(const std::vector<std::string>& lines, const Dialect& dialect) {
  Cutter cut;
  const std::size_t width = dialect.columns.size();
  std::optional<Layout> best;
  std::pair<std::size_t, std::size_t> best_score;
  for (const std::string& separator : separators_for(lines.back(), dialect)) {
    std::size_t fitting = 0;
    std::size_t divided = 0;
    std::size_t trailing = 0;
    for (const std::string& line : lines) {
      const Cells& cells = cut(line, separator);
      const bool trails = cells.size() > width && !is_filled(cells.back());
      fitting += cells.size() == width + (trails ? 1 : 0) ? 1 : 0;
      divided += cells.size() > 1 ? 1 : 0;
      trailing += trails ? 1 : 0;
    }
    if (const std::pair score{fitting, divided}; score > best_score) {
      best_score = score;
      best = Layout{.separator = separator, .columns = dialect.columns};
      if (trailing * 2 > divided) best->columns.emplace_back();
    }
  }
  if (best) best->lines_before_rows = count_titles(lines, *best);
  return best;
}

}  // namespace

std::size_t Dialect::count_known(const Cells& cells) const {
  std::vector<std::string> names;
  for (const auto cell : cells) names.push_back(plain_name(cell));
  return static_cast<std::size_t>(
      std::ranges::count_if(known, [&](const auto& name) { return std::ranges::find(names, name) != names.end(); }));
}

std::string plain_name(std::string_view name) {
  std::string plain = to_lower(trim(name));
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '#'; });
  return plain;
}

bool has_fixed_widths(const std::vector<std::string>& lines, const Dialect& dialect) {
  const auto is_underlined_header = [&](const std::string& line, const std::string& next) {
    return next.find_first_not_of("- ") == std::string::npos && next.find("- ") < next.rfind('-') &&
           dialect.count_known(split(line, ' ')) >= 2;
  };
  return std::ranges::adjacent_find(lines, is_underlined_header) != lines.end();
}

std::optional<Layout> find_layout(const std::vector<std::string>& lines, const Dialect& dialect) {
  auto layout = dialect.columns.empty() ? find_header(lines, dialect) : fit_columns(lines, dialect);
  if (!layout) return std::nullopt;
  const std::string& separator = layout->separator;
  const bool from_spreadsheet = separator == "," || separator == ";" || separator == "\t" ||
                                (separator == "|" && lines.back().starts_with('"') && lines.front().starts_with('"'));
  layout->may_quote = !dialect.unescaped || from_spreadsheet;
  return layout;
}

}  // namespace gauger::imports
