#include "views/summary_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"
#include "views/summary_grids.h"
#include "views/summary_words.h"
#include "views/table.h"

namespace gauger::views {
namespace {

std::string grid_as_text(const Grid& grid) {
  if (grid.rows.empty()) return "";
  Table table;
  for (const auto& [heading, is_number] : grid.columns) {
    const std::string capitals = heading == "kWh" ? heading : to_upper(heading);
    is_number ? table.add_number_column(capitals) : table.add_text_column(capitals);
  }
  for (const auto& row : grid.rows) table.add_row(row);
  return "\n" + grid.title + "\n" + table.render();
}

std::string headlines_as_text(const std::vector<Headline>& headlines) {
  if (headlines.empty()) return "";
  Table table;
  table.add_text_column("");
  table.add_number_column("");
  table.add_text_column("");
  for (const auto& [fact, change] : headlines)
    table.add_row({fact.label, fact.value, fact.detail + (change.empty() ? "" : "; " + change)});
  // Its empty line of headings sets it apart.
  return table.render();
}

std::string sentences_as_text(const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : "\n";
  for (const std::string& sentence : sentences) text += printable(sentence) + "\n";
  return text;
}

std::string findings_as_text(const Summary& summary) {
  if (summary.findings.findings.empty()) return "";
  std::string text = "\n" + findings_title(summary) + "\n";
  for (const Finding& finding : summary.findings.findings) {
    text += fmt::format("{}: {} ({})\n  {}\n", finding.title(), printable(finding_loss(summary.report, finding)),
                        printable(finding_subject(finding)), printable(finding.evidence));
  }
  return text;
}

}  // namespace

std::string summary_text(const Summary& summary, const settings::Zone& zone) {
  std::string text(summary.report.simulated ? kSimulatedBanner : "");
  if (summary.report.window) text += "GPU utilisation " + printable(window_detail(summary, zone)) + "\n\n";
  text += summary_lede(summary) + "\n" + headlines_as_text(summary_headlines(summary)) +
          sentences_as_text(summary_cautions(summary, zone));
  text += grid_as_text(holders_grid(summary)) + grid_as_text(jobs_grid(summary, zone)) + findings_as_text(summary);
  for (const Grid& grid : further_grids(summary)) text += grid_as_text(grid);
  return text + sentences_as_text(summary_notes(summary, zone));
}

}  // namespace gauger::views
