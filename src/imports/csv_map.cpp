#include "imports/csv_map.h"

#include <fmt/core.h>

#include <array>

#include "imports/table.h"

namespace gauger::imports {
namespace {

constexpr std::array<std::string_view, 23> kFields{
    "cluster",   "user",         "account",  "namespace", "job",      "gang",  "pod",  "pod_uid",
    "container", "container_id", "job_name", "partition", "qos",      "state", "run",  "node",
    "model",     "submit",       "start",    "end",       "duration", "gpus",  "milli"};

// A column that is merely named like the first field would take over from a mapping of the second.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kRivals{
    {{"end", "duration"}, {"duration", "end"}, {"run", "pod_uid"}}};

Column find_column(const Layout& layout, std::string_view name, const std::string& source) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (layout.columns[i] == name) same.push_back(i);
    if (!layout.columns[i].empty() && plain_name(layout.columns[i]) == plain_name(name)) alike.push_back(i);
  }
  const auto& found = same.empty() ? alike : same;
  if (found.size() > 1) {
    throw Error(fmt::format("{}: columns {} and {} are both named {}; rename one", source, found[0] + 1, found[1] + 1,
                            quote(name)));
  }
  return found.empty() ? Column() : found.front();
}

// From the last word of a name such as `runtime_ms`, `wallHours` or `Duration (min)`.
double unit_in_name(std::string_view name) {
  while (name.ends_with(')') || name.ends_with(']')) name.remove_suffix(1);
  std::size_t word = name.find_last_of("_-./ ([") + 1;
  for (std::size_t i = word + 1; i < name.size(); ++i) {
    if (name[i - 1] >= 'a' && name[i] >= 'A' && name[i] <= 'Z') word = i;
  }
  static const std::map<std::string, double> units{
      {"ns", 1e-9},     {"us", 1e-6},      {"ms", 1e-3},         {"millis", 1e-3}, {"milliseconds", 1e-3},
      {"min", kMinute}, {"mins", kMinute}, {"minutes", kMinute}, {"h", kHour},     {"hr", kHour},
      {"hrs", kHour},   {"hours", kHour},  {"days", kDay}};
  const auto unit = units.find(to_lower(name.substr(word)));
  return unit == units.end() ? 1 : unit->second;
}

void check_enough(const CsvColumns& columns, const Layout& layout, const std::string& source) {
  std::vector<std::string_view> missing;
  if (!columns.times.start) missing.emplace_back("start");
  if (!columns.times.end && !columns.times.duration) missing.emplace_back("end");
  if (!columns.gpus) missing.emplace_back("gpus");
  if (missing.empty()) return;
  const bool lacks_end = !columns.times.end && !columns.times.duration;
  const bool is_a_row =
      std::ranges::any_of(layout.columns, [](auto& name) { return !name.empty() && is_digit(name[0]); });
  throw Error(fmt::format("{} has no column for {}; add --map {}=COLUMN{}{} (its columns are {})", source,
                          join(missing, ", "), join(missing, "=COLUMN,"),
                          lacks_end ? ", or duration in place of end" : "",
                          is_a_row ? ", and --columns if it has no header" : "", list_columns(layout)));
}

}  // namespace

CsvMap::CsvMap(const std::vector<std::string>& entries) {
  for (const std::string_view entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) throw UsageError("--map takes field=column, not " + quote(entry));
    const auto* field = std::ranges::find(kFields, plain_name(entry.substr(0, equals)), plain_name);
    if (field == kFields.end()) {
      throw UsageError(fmt::format("--map takes field=column, and {} is no field; the fields are {}",
                                   quote(entry.substr(0, equals)), join(kFields, ", ")));
    }
    if (!columns_.emplace(*field, trim(entry.substr(equals + 1))).second) {
      throw UsageError(fmt::format("--map gives {} twice", *field));
    }
  }
}

std::vector<std::string> CsvMap::column_names() const {
  std::vector<std::string> names;
  for (const std::string_view field : kFields) {
    const auto mapped = columns_.find(field);
    std::string name = plain_name(mapped != columns_.end() ? mapped->second : field);
    if (!name.empty() && std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  }
  return names;
}

bool CsvMap::may_default(std::string_view field) const {
  return std::ranges::none_of(columns_, [&](const auto& mapping) {
    const std::pair<std::string_view, std::string_view> pair{field, mapping.first};
    const bool is_rival = !mapping.second.empty() && std::ranges::find(kRivals, pair) != kRivals.end();
    return is_rival || plain_name(mapping.second) == plain_name(field);
  });
}

CsvColumns CsvMap::find_in(const Layout& layout, const std::string& source) const {
  const auto find = [&](std::string_view field) -> Column {
    const auto mapped = columns_.find(field);
    if (mapped == columns_.end()) return may_default(field) ? find_column(layout, field, source) : Column();
    if (mapped->second.empty()) return std::nullopt;
    if (const Column column = find_column(layout, mapped->second, source)) return column;
    throw Error(fmt::format("{} has no column {}, which --map gives for {} (its columns are {})", source,
                            quote(mapped->second), field, list_columns(layout)));
  };
  CsvColumns columns{.run = find("run"),
                     .node = find("node"),
                     .model = find("model"),
                     .gpus = find("gpus"),
                     .milli = find("milli"),
                     .times = {find("submit"), find("start"), find("end"), find("duration")}};
  for (const Field field : kFieldsThrough<Field::kState>) {
    if (field == Field::kJobAlias) continue;
    if (const Column column = find(to_string(field))) columns.names.emplace_back(field, *column);
  }
  if (columns.times.duration) columns.duration_unit = unit_in_name(layout.columns[*columns.times.duration]);
  check_enough(columns, layout, source);
  return columns;
}

}  // namespace gauger::imports
