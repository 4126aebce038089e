#include "views/exposition.h"

#include <fmt/format.h>

#include "base/text.h"

namespace gauger::views {

Labels Labels::with(std::string_view name, std::string_view value) const {
  Labels more = *this;
  if (value.empty()) return more;
  std::string& text = more.text_;
  text.append(text.empty() ? "" : ",").append(name).append("=\"");
  for (const char letter : valid_utf8(value)) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    // Some scrapers take a NUL for the end of the page.
    if (letter != '\0') text += letter == '\n' ? 'n' : letter;
  }
  text += '"';
  return more;
}

void Exposition::add(const Metric& metric, const Labels& labels, double value) {
  Family& family = families_[metric.name];
  family.help = metric.help;
  family.series[labels.text()] += value;
}

std::string Exposition::render() const {
  std::string page;
  const auto out = std::back_inserter(page);
  for (const auto& [name, family] : families_) {
    fmt::format_to(out, "# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.help,
                   name.ends_with("_total") ? "counter" : "gauge");
    for (const auto& [labels, value] : family.series) {
      fmt::format_to(out, "{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
    }
  }
  return page;
}

}  // namespace gauger::views
