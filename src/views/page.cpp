#include "views/page.h"

#include <algorithm>

#include "base/version.h"
#include "views/chart.h"
#include "views/html.h"
#include "views/page_style.h"

namespace gauger::views {
namespace {

constexpr std::string_view kDocument = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{title}} - {{kind}}</title>
<style>{{{style}}}</style>
</head>
<body>
<header><p class="kind">{{kind}}</p><h1>{{title}}</h1><p>{{subtitle}}</p></header>
<main>
{{{body}}}</main>
<footer>gauger {{version}}</footer>
</body>
</html>
)";

std::string row_of(const Grid& grid, const std::vector<std::size_t>& shown, std::string_view tag,
                   const auto& text_in_column) {
  std::string html = "<tr>";
  for (const std::size_t column : shown) {
    html +=
        fill(R"(<{{tag}}{{#number}} class="number"{{/number}}>{{text}}</{{tag}}>)",
             {{"tag", tag}, {"number", grid.columns[column].is_number ? "yes" : ""}, {"text", text_in_column(column)}});
  }
  return html + "</tr>\n";
}

}  // namespace

void Page::add_warning(std::string_view text) {
  body_ += fill("<p class=\"warning\">{{text}}</p>\n", {{"text", text}});
}

void Page::add_facts(const std::vector<Fact>& facts) {
  body_ += "<dl class=\"facts\">\n";
  for (const auto& [label, value, detail] : facts) {
    body_ += fill("<div class=\"card\"><dt>{{label}}</dt><dd><b>{{value}}</b>{{detail}}</dd></div>\n",
                  {{"label", label}, {"value", value}, {"detail", detail}});
  }
  body_ += "</dl>\n";
}

void Page::add_heading(std::string_view text) { body_ += fill("<h2>{{text}}</h2>\n", {{"text", text}}); }

void Page::add_finding(std::string_view tag, std::string_view evidence, std::string_view advice) {
  body_ += fill("<article class=\"card finding\"><h3>{{tag}}</h3><p>{{evidence}}</p><p>{{advice}}</p></article>\n",
                {{"tag", tag}, {"evidence", evidence}, {"advice", advice}});
}

void Page::add_grid(const Grid& grid) {
  std::vector<std::size_t> shown;
  for (std::size_t column = 0; column < grid.columns.size(); ++column) {
    if (std::ranges::any_of(grid.rows, [&](const auto& row) { return !row.at(column).empty(); }))
      shown.push_back(column);
  }
  add_heading(grid.title);
  body_ += "<div class=\"card grid\"><table>\n";
  body_ += row_of(grid, shown, "th", [&](std::size_t column) { return grid.columns[column].heading; });
  for (const auto& row : grid.rows) body_ += row_of(grid, shown, "td", [&](std::size_t column) { return row[column]; });
  body_ += "</table></div>\n";
}

void Page::add_charts(const std::vector<Chart>& charts) {
  body_ += "<div class=\"charts\">\n";
  for (const Chart& chart : charts) body_ += chart_html(chart);
  body_ += "</div>\n";
}

void Page::add_list(const std::vector<std::string>& items) {
  body_ += "<ul class=\"card\">\n";
  for (const std::string& item : items) body_ += fill("<li>{{item}}</li>\n", {{"item", item}});
  body_ += "</ul>\n";
}

void Page::add_remark(std::string_view text) { body_ += fill("<p class=\"remark\">{{text}}</p>\n", {{"text", text}}); }

std::string Page::html() const {
  return fill(kDocument, {{"kind", kind_},
                          {"title", title_},
                          {"subtitle", subtitle_},
                          {"style", kPageStyle},
                          {"body", body_},
                          {"version", version()}});
}

}  // namespace gauger::views
