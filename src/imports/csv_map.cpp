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

// What else the columns of fields are plainly called, as `plain_name` gives it.
const std::multimap<std::string_view, std::string_view>& synonyms() {
  static const std::multimap<std::string_view, std::string_view> all{
      {"cluster", "clustername"}, {"user", "username"},      {"user", "owner"},      {"account", "accountname"},
      {"account", "project"},     {"job", "jobid"},          {"pod", "podname"},     {"container", "containername"},
      {"partition", "queue"},     {"state", "status"},       {"state", "podphase"},  {"node", "nodename"},
      {"node", "nodelist"},       {"node", "hostname"},      {"model", "gpumodel"},  {"model", "gputype"},
      {"submit", "submittime"},   {"submit", "submittedat"}, {"start", "starttime"}, {"start", "startedat"},
      {"end", "endtime"},         {"end", "endedat"},        {"end", "finishedat"},  {"duration", "elapsed"},
      {"gpus", "numgpus"},        {"gpus", "numgpu"},        {"gpus", "gpucount"},   {"milli", "gpumilli"}};
  return all;
}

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

// From a word of a name such as `runtime_ms`, `wallHours`, `Duration (min)` or `hours_used`.
std::optional<double> unit_in_name(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && name[i - 1] >= 'a' && name[i] >= 'A' && name[i] <= 'Z') spaced += ' ';
    spaced += std::string_view("_-./()[]").find(name[i]) == std::string_view::npos ? name[i] : ' ';
  }
  spaced = to_lower(trim(spaced));
  const auto words = split(spaced, ' ');
  for (const std::string_view word : words) {
    // Before the last word, `min`, `us` and their like more often mean something else.
    const bool is_plural = word == "ms" || (word.size() > 2 && word.ends_with('s'));
    if (is_plural && seconds_in(word)) return seconds_in(word);
  }
  return seconds_in(words.back());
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
                          is_a_row ? ", and --columns if it has no header" : "", list_columns(layout.columns)));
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
  for (const auto& [field, synonym] : synonyms()) {
    if (!columns_.contains(field) && !is_mapped(synonym)) names.emplace_back(synonym);
  }
  return names;
}

bool CsvMap::is_mapped(std::string_view column) const {
  return std::ranges::any_of(columns_, [&](auto& mapping) { return plain_name(mapping.second) == plain_name(column); });
}

Column CsvMap::find_unmapped(std::string_view field, const Layout& layout, const std::string& source) const {
  for (const auto& [first, second] : kRivals) {
    const auto rival = columns_.find(second);
    if (first == field && rival != columns_.end() && !rival->second.empty()) return std::nullopt;
  }
  if (const Column named = is_mapped(field) ? Column() : find_column(layout, field, source)) return named;
  std::vector<std::size_t> fitting;
  for (auto [synonym, end] = synonyms().equal_range(field); synonym != end; ++synonym) {
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      if (plain_name(layout.columns[i]) == synonym->second && !is_mapped(synonym->second)) fitting.push_back(i);
    }
  }
  return fitting.size() == 1 ? fitting.front() : Column();
}

Column CsvMap::find(std::string_view field, const Layout& layout, const std::string& source) const {
  const auto mapped = columns_.find(field);
  if (mapped == columns_.end()) return find_unmapped(field, layout, source);
  if (mapped->second.empty()) return std::nullopt;
  if (const Column column = find_column(layout, mapped->second, source)) return column;
  throw Error(fmt::format("{} has no column {}, which --map gives for {} (its columns are {})", source,
                          quote(mapped->second), field, list_columns(layout.columns)));
}

CsvColumns CsvMap::find_in(const Layout& layout, const std::string& source) const {
  ColumnUses uses;
  for (const std::string_view field : kFields) uses.emplace_back(field, find(field, layout, source));
  const auto of = [&](std::string_view field) {
    return std::ranges::find(uses, field, &ColumnUses::value_type::first)->second;
  };
  CsvColumns columns{.run = of("run"),
                     .node = of("node"),
                     .state = of("state"),
                     .model = of("model"),
                     .gpus = of("gpus"),
                     .milli = of("milli"),
                     .times = {of("submit"), of("start"), of("end"), of("duration")},
                     .uses = uses};
  for (const Field field : kFieldsThrough<Field::kState>) {
    if (field == Field::kJobAlias) continue;
    if (const Column column = of(to_string(field))) columns.names.emplace_back(field, *column);
  }
  if (columns.times.duration) columns.duration_unit = unit_in_name(layout.columns[*columns.times.duration]);
  check_enough(columns, layout, source);
  return columns;
}

}  // namespace gauger::imports
