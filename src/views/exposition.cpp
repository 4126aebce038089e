#include "views/exposition.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gauger::views {
namespace {

// Room for the braces and a value, and for the fixed words of a family's two comments.
constexpr std::size_t kLineExtra = 28;

bool is_plain(char letter) { return letter >= ' ' && letter <= '~' && letter != '\\' && letter != '"'; }

void append_number(std::string& page, double value) {
  // Most values are whole, and those are several times quicker to write.
  if (std::abs(value) < 1e15 && value == std::trunc(value)) {
    const fmt::format_int digits(static_cast<std::int64_t>(value));
    page.append(digits.data(), digits.size());
  } else {
    page += fmt::to_string(value);
  }
}

}  // namespace

Labels& Labels::add(std::string_view name, std::string_view value) {
  if (value.empty()) return *this;
  if (!text_.empty()) text_ += ',';
  text_.append(name).append("=\"");
  if (std::ranges::all_of(value, [](char letter) { return is_plain(letter); })) {
    text_ += value;
  } else {
    for (const char letter : valid_utf8(value)) {
      if (letter == '\\' || letter == '"' || letter == '\n') text_ += '\\';
      // Some scrapers take a NUL for the end of the page.
      if (letter != '\0') text_ += letter == '\n' ? 'n' : letter;
    }
  }
  text_ += '"';
  return *this;
}

Labels& Labels::add(const Labels& more) {
  if (!text_.empty() && !more.text_.empty()) text_ += ',';
  text_ += more.text_;
  return *this;
}

Exposition::Subject Exposition::about(const Labels& labels) {
  const auto [entry, is_new] = numbers_.try_emplace(labels.text(), labels_.size());
  if (is_new) labels_.emplace_back(entry->first);
  return {*this, entry->second};
}

void Exposition::Subject::add(const Metric& metric, double value) const {
  const auto [entry, is_new] = page_.families_.try_emplace(metric.name, Family{metric.help});
  if (is_new) page_.page_bytes_ += 2 * metric.name.size() + metric.help.size() + kLineExtra;
  std::vector<Series>& series = entry->second.series;
  const auto place = std::ranges::lower_bound(series, labels_, {}, &Series::labels);
  if (place != series.end() && place->labels == labels_) {
    place->value += value;
  } else {
    series.insert(place, {labels_, value});
    page_.page_bytes_ += metric.name.size() + page_.labels_[labels_].size() + kLineExtra;
  }
}

std::string Exposition::render() const {
  std::vector<std::string_view> names;
  names.reserve(families_.size());
  for (const auto& family : families_) names.push_back(family.first);
  std::ranges::sort(names);

  std::string page;
  page.reserve(page_bytes_);
  for (const std::string_view name : names) {
    const Family& family = families_.at(name);
    page.append("# HELP ").append(name).append(" ").append(family.help);
    page.append("\n# TYPE ").append(name).append(name.ends_with("_total") ? " counter\n" : " gauge\n");
    for (const Series& series : family.series) {
      page += name;
      if (const std::string_view labels = labels_[series.labels]; !labels.empty()) {
        page += '{';
        page += labels;
        page += '}';
      }
      page += ' ';
      append_number(page, series.value);
      page += '\n';
    }
  }
  return page;
}

}  // namespace gauger::views
