#include "views/report_csv.h"

#include <fmt/format.h>

#include "base/text.h"
#include "wire/report_json.h"

namespace gauger::views {
namespace {

// A spreadsheet runs a cell that begins with one of these as a formula, also behind white space.
bool looks_like_formula(std::string_view text) {
  return text.starts_with('\t') || text.starts_with('\r') || trim(text).find_first_of("=+-@") == 0;
}

// Line ends and tabs are a cell's own; other control characters could steer a terminal.
std::string without_controls(std::string_view text) {
  std::string safe;
  for (auto end = text.find_first_of("\t\r\n"); end != std::string_view::npos; end = text.find_first_of("\t\r\n")) {
    safe.append(printable(text.substr(0, end))).append(1, text[end]);
    text.remove_prefix(end + 1);
  }
  return safe + printable(text);
}

struct CellOf {
  std::string operator()(std::monostate) const { return ""; }
  std::string operator()(auto number) const { return fmt::to_string(number); }
  std::string operator()(const std::string& text) const { return csv_cell(text); }
};

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell = (looks_like_formula(text) ? "'" : "") + without_controls(text);
  // Also at a semicolon or a tab, where some spreadsheets would begin a new cell.
  if (cell.find_first_of("\",;\t\r\n") == std::string::npos) return cell;
  return '"' + join(split(cell, '"'), "\"\"") + '"';
}

std::string csv_value(const wire::Value& value) { return std::visit(CellOf{}, value); }

std::string report_csv(const Report& report, const settings::Zone& zone) {
  const wire::Record heading = wire::heading_record(report, zone);
  std::string text;
  // A bill with adjustments has a last column more, which is empty in the window's own rows.
  const auto add_line = [&](wire::Record record, const auto& cell_of) {
    // The last of the amounts goes behind these, whose places scripts may count.
    record.insert(record.end() - 2, heading.begin(), heading.end());
    if (report.adjustments.empty()) record.pop_back();
    for (const auto& member : record) text.append(cell_of(member)).append(",");
    text.back() = '\n';
  };
  const auto own_record = [&](const ReportRow& row) {
    wire::Record record = wire::row_record(report.by, row, zone);
    record.emplace_back().first = "for_month";
    return record;
  };
  const auto value_of = [](const auto& member) { return csv_value(member.second); };
  add_line(own_record({}), [](const auto& member) { return member.first; });
  for (const ReportRow& row : report.rows) add_line(own_record(row), value_of);
  for (const Adjustment& one : report.adjustments) add_line(wire::adjustment_record(report.by, one, zone), value_of);
  return text;
}

}  // namespace gauger::views
