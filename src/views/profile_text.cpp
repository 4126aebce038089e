#include "views/profile_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"
#include "views/table.h"

namespace gauger::views {
namespace {

// A longer table would push the verdicts off the screen.
constexpr std::size_t kMostRows = 16;

std::string indented(std::string_view lines) {
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("  {}\n", line);
  }
  return text;
}

std::string text_of(const std::vector<Fact>& facts) {
  Table table;
  table.add_text_column("");
  table.add_number_column("");
  table.add_text_column("");
  for (const Fact& fact : facts) table.add_row({fact.label, fact.value, fact.detail});
  return table.render();
}

std::string text_of(const Grid& grid) {
  Table table;
  for (const auto& [heading, is_number] : grid.columns) {
    is_number ? table.add_number_column(to_upper(heading)) : table.add_text_column(to_upper(heading));
  }
  const std::size_t shown = std::min(grid.rows.size(), kMostRows);
  for (std::size_t row = 0; row < shown; ++row) table.add_row(grid.rows[row]);
  const std::size_t rest = grid.rows.size() - shown;
  return table.render() + (rest > 0 ? fmt::format("and {} more, which --summary and --output have\n", rest) : "");
}

}  // namespace

std::string profile_text(const ProfiledRun& run) {
  const profile::Summary& summary = run.summary;
  std::string text = fmt::format("\ngauger: {} {}\n", printable(run.program), outcome_of(run));
  if (summary.simulated) text += indented(kSimulatedBanner);
  text += indented(text_of(facts_of(summary)));
  for (const Grid& grid : grids_of(summary)) text += "\n" + indented(text_of(grid));
  for (const auto& [tag, evidence, advice] : summary.verdicts) {
    text += fmt::format("\n  {}: {}\n    {}\n", printable(tag), printable(evidence), printable(advice));
  }
  if (!summary.notes.empty()) text += "\n";
  for (const std::string& note : summary.notes) text += fmt::format("  Note: {}\n", printable(note));
  return text;
}

}  // namespace gauger::views
