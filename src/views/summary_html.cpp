#include "views/summary_html.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/version.h"
#include "views/cell_chart.h"
#include "views/figures.h"
#include "views/html.h"
#include "views/summary_grids.h"
#include "views/summary_words.h"

// It is also the body of a mail, so its layout is tables and its styles are inline. The style sheet only refines.
namespace gauger::views {
namespace {

constexpr std::size_t kHoldersWithBars = 10;

constexpr std::string_view kLetter = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="only light">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>GPU utilisation{{#title}}, {{title}}{{/title}}</title>
<style>
* { print-color-adjust: exact; -webkit-print-color-adjust: exact }
tr { break-inside: avoid }
h2 { break-after: avoid }
@media (max-width: 600px) { .outer { padding: 0 !important } .inner { padding: 20px 14px !important }
  .half { max-width: none !important } }
</style>
</head>
<body style="margin:0;background:#eef1f6">
<table role="presentation" width="100%" cellspacing="0" cellpadding="0" bgcolor="#eef1f6" style="table-layout:fixed">
<tr><td class="outer" align="center" style="padding:24px 8px">
<table role="presentation" width="100%" cellspacing="0" cellpadding="0" bgcolor="#ffffff"
 style="max-width:856px;table-layout:fixed;color:#1b2230;text-align:left;overflow-wrap:break-word;
 font:14px/1.45 system-ui,-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="inner" bgcolor="#14213d" style="padding:28px">
<p style="margin:0;color:#8fb4ff;font-size:12px;font-weight:700;letter-spacing:.08em">GPU UTILISATION</p>
{{#title}}<h1 style="margin:4px 0 0;color:#ffffff;font-size:28px;line-height:1.25">{{title}}</h1>{{/title}}
<p style="margin:8px 0 0;color:#dbe4f5;font-size:16px">{{lede}}</p>
{{#filter}}<p style="margin:8px 0 0;color:#8fb4ff">Only {{filter}}</p>{{/filter}}
</td></tr>
<tr><td class="inner" style="padding:22px 28px 28px">
{{{body}}}<p style="margin:24px 0 0;color:#5c667a;font-size:12px">Made by gauger {{version}}{{#window}}, {{window}}{{/window}}.</p>
</td></tr>
</table>
</td></tr>
</table>
</body>
</html>
)";

constexpr std::string_view kTile = R"(<td width="50%" style="padding:8px 12px 12px 0">
<div style="color:#5c667a;font-size:13px">{{label}}</div>
<div style="font-size:26px;line-height:1.3;font-weight:700{{#unknown}};color:#9aa5b8{{/unknown}}">{{value}}</div>
<div style="color:#5c667a;font-size:12px">{{detail}}</div>
{{#change}}<div style="color:#1d4ed8;font-size:12px">{{change}}</div>{{/change}}</td>
)";

constexpr std::string_view kFindingEntry = R"(<table role="presentation" width="100%" cellspacing="0" cellpadding="0"
 style="margin-bottom:8px;table-layout:fixed"><tr><td width="4" bgcolor="#f5a524"></td>
<td bgcolor="#f7f8fb" style="padding:10px 14px"><b>{{title}}: {{loss}}</b>
<div style="color:#5c667a;font-size:13px">{{subject}}</div><div style="padding-top:4px;font-size:13px">{{evidence}}</div>
<div style="color:#5c667a;font-size:13px">{{{advice}}}</div></td></tr></table>
)";

std::string as_html(std::string_view text) { return fill("{{text}}", {{"text", text}}); }

std::string letter_heading(std::string_view text) {
  return R"(<h2 style="margin:28px 0 8px;font-size:17px">)" + as_html(text) + "</h2>\n";
}

std::string letter_caution(std::string_view text) {
  return R"(<p style="margin:0 0 10px;padding:10px 14px;background:#fff3d1;font-size:13px">)" + as_html(text) +
         "</p>\n";
}

// In pairs, which stand side by side where there is room and below one another on a phone.
std::string tiles_of(const std::vector<Headline>& headlines) {
  std::string html;
  for (std::size_t i = 0; i < headlines.size(); ++i) {
    const auto& [fact, change] = headlines[i];
    if (i % 2 == 0) {
      html += R"(<div class="half" style="display:inline-block;width:100%;max-width:400px;vertical-align:top">)"
              R"(<table role="presentation" width="100%" cellspacing="0" cellpadding="0"><tr valign="top">)";
    }
    html += fill(kTile, {{"label", fact.label},
                         {"value", fact.value},
                         {"unknown", fact.value == kUnknown ? "yes" : ""},
                         {"detail", fact.detail},
                         {"change", change}});
    if (i % 2 == 1 || i + 1 == headlines.size()) html += "</tr></table></div>";
  }
  return "<div>" + html + "</div>\n";
}

// `beside` has HTML for each row, which is put after its first cell; `below` is put within that cell.
struct RowExtras {
  std::vector<std::string> beside;
  std::vector<std::string> below;
  // The heading of a column whose cells have each word on a line of its own.
  std::string_view stacked;
};

// A long name is broken where the table would be too wide, and a short one never.
std::string_view wrapping_of(std::string_view name) {
  constexpr std::size_t kLongestUnbroken = 16;
  return name.size() > kLongestUnbroken ? R"( style="white-space:normal;word-break:break-all;min-width:110px")" : "";
}

std::string stacked_words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) words.push_back(as_html(word));
  return join(words, "<br>");
}

// The cells have few attributes, as Gmail cuts a mail at 102 kB.
std::string grid_as_html(const Grid& grid, const RowExtras& extras = {}) {
  if (grid.rows.empty()) return "";
  std::vector<std::size_t> shown;
  for (std::size_t column = 1; column < grid.columns.size(); ++column) {
    if (std::ranges::any_of(grid.rows, [&](const auto& row) { return !row[column].empty(); })) shown.push_back(column);
  }
  const auto side_of = [&](std::size_t column) { return grid.columns[column].is_number ? "right" : "left"; };
  std::string html =
      R"(<tr style="color:#5c667a;font-size:12px"><th align="left">)" + as_html(grid.columns[0].heading) + "</th>";
  if (!extras.beside.empty()) html += R"(<td width="22%" style="min-width:60px"></td>)";
  for (const std::size_t column : shown)
    html += fmt::format(R"(<th align="{}">{}</th>)", side_of(column), as_html(grid.columns[column].heading));
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    const auto& row = grid.rows[i];
    html += fmt::format("</tr>\n<tr style=\"border-top:1px solid #e2e5eb\"><td{}>{}{}</td>", wrapping_of(row[0]),
                        as_html(row[0]), extras.below.empty() ? "" : extras.below[i]);
    if (!extras.beside.empty()) html += "<td>" + extras.beside[i] + "</td>";
    for (const std::size_t column : shown) {
      const auto& [heading, is_number] = grid.columns[column];
      html += fmt::format(R"(<td align="{}"{}>{}</td>)", side_of(column), is_number ? "" : wrapping_of(row[column]),
                          heading == extras.stacked ? stacked_words(row[column]) : as_html(row[column]));
    }
  }
  return letter_heading(grid.title) +
         R"(<div style="overflow-x:auto"><table width="100%" cellspacing="0" cellpadding="6" )"
         R"(style="border-collapse:collapse;font-size:13px;white-space:nowrap;font-variant-numeric:tabular-nums">)" +
         "\n" + html + "</tr>\n</table></div>\n";
}

std::string largest_holders_as_html(const Summary& summary, Grid holders) {
  const Report& report = summary.report;
  const bool are_namespaces = namespaces_lead(summary);
  if (holders.rows.size() > kHoldersWithBars) {
    const auto count = static_cast<std::int64_t>(holders.rows.size() + (are_namespaces ? report.rows_left_out : 0));
    holders.title =
        fmt::format("The largest {} of {}", kHoldersWithBars, count_of(count, are_namespaces ? "namespace" : "user"));
    holders.rows.resize(kHoldersWithBars);
  }
  const auto amounts_of = [&](std::size_t i) {
    return (are_namespaces ? report.rows[i].bill : summary.users[i].bill).amounts;
  };
  RowExtras extras;
  for (std::size_t i = 0; i < holders.rows.size(); ++i) {
    extras.beside.push_back(use_bar(amounts_of(i), amounts_of(0).allocated));
  }
  return grid_as_html(holders, extras);
}

// What a job is known by goes under its name, to leave room for its figures.
std::string jobs_as_html(Grid jobs) {
  RowExtras extras{.stacked = "Start"};
  for (auto& row : jobs.rows) {
    std::vector<std::string> names;
    for (std::size_t column = 1; !jobs.columns[column].is_number; ++column) {
      if (auto name = std::exchange(row[column], ""); !name.empty() && name != kUnknown)
        names.push_back(std::move(name));
    }
    extras.below.push_back(R"(<div style="color:#5c667a;font-size:12px;white-space:normal;overflow-wrap:anywhere">)" +
                           as_html(join(names, " \u00B7 ")) + "</div>");
  }
  return grid_as_html(jobs, extras);
}

// It has commands between backquotes.
std::string advice_as_html(std::string_view advice) {
  std::string html;
  bool is_command = false;
  for (const std::string_view part : split(advice, '`')) {
    html += is_command ? "<code>" + as_html(part) + "</code>" : as_html(part);
    is_command = !is_command;
  }
  return html;
}

std::string findings_as_html(const Summary& summary) {
  std::string html;
  for (const Finding& finding : summary.findings.findings) {
    html += fill(kFindingEntry, {{"title", finding.title()},
                                 {"loss", finding_loss(summary.report, finding)},
                                 {"subject", finding_subject(finding)},
                                 {"evidence", finding.evidence},
                                 {"advice", advice_as_html(finding.advice)}});
  }
  return html.empty() ? "" : letter_heading(findings_title(summary)) + html;
}

std::string notes_as_html(const std::vector<std::string>& notes) {
  std::string html;
  for (const std::string& note : notes) html += "<li>" + as_html(note) + "</li>\n";
  if (html.empty()) return "";
  return letter_heading("Notes") + R"(<ul style="margin:0;padding-left:18px;color:#5c667a;font-size:13px">)" + html +
         "</ul>\n";
}

std::string letter_body(const Summary& summary, const settings::Zone& zone) {
  std::string html = summary.report.simulated ? letter_caution(trim(kSimulatedBanner)) : "";
  for (const std::string& caution : summary_cautions(summary, zone)) html += letter_caution(caution);
  html += tiles_of(summary_headlines(summary));
  if (const std::string chart = timeline_chart(summary.timeline, zone); !chart.empty())
    html += letter_heading("GPUs over time") + chart;
  Grid holders = holders_grid(summary);
  html +=
      largest_holders_as_html(summary, holders) + jobs_as_html(jobs_grid(summary, zone)) + findings_as_html(summary);
  for (const Grid& grid : further_grids(summary)) html += grid_as_html(grid);
  html += notes_as_html(summary_notes(summary, zone));
  // Last, where a reader that cuts a long mail takes least.
  if (!namespaces_lead(summary)) holders.title = "All users";
  return holders.rows.size() > kHoldersWithBars ? html + grid_as_html(holders) : html;
}

}  // namespace

std::string summary_html(const Summary& summary, const settings::Zone& zone) {
  const auto window = summary.report.window;
  return fill(kLetter, {{"title", window ? window_title(*window, zone) : ""},
                        {"lede", summary_lede(summary)},
                        {"filter", join(summary.conditions, ", ")},
                        {"body", letter_body(summary, zone)},
                        {"version", version()},
                        {"window", window ? window_detail(summary, zone) : ""}});
}

}  // namespace gauger::views
