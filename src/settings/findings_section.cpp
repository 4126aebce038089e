#include "settings/findings_section.h"

#include "base/text.h"

namespace gauger::settings {
namespace {

constexpr std::size_t kMostExemptions = 1000;
constexpr std::size_t kMostExemptNames = 1000;
constexpr Seconds kLongestThreshold = 30 * kDay;
constexpr double kMostLeastHours = 1e6;

Seconds threshold_length(const Entry& entry) {
  const std::string text = entry.text_of(entry.value);
  const Duration length = entry.reading([&] { return parse_duration(text); });
  const Seconds seconds = std::chrono::ceil<std::chrono::seconds>(length).count();
  if (seconds > kLongestThreshold) entry.refuse(quote(text) + " is too long; write 30d at most");
  return seconds;
}

double threshold_number(const Entry& entry, double most, std::string_view range) {
  const std::string text = entry.text_of(entry.value);
  const auto number = parse_number<double>(trim(text));
  if (!number || *number < 0 || *number > most) entry.refuse(quote(text) + " is not " + std::string(range));
  return *number;
}

double threshold_ratio(const Entry& entry) { return threshold_number(entry, 1, "a ratio from 0 to 1, such as 0.25"); }

// One, or a list.
std::vector<std::string> exempt_names(const Entry& entry) {
  if (!entry.value.IsSequence()) return {entry.text_of(entry.value)};
  if (entry.value.size() == 0) entry.refuse("the list is empty; leave the key out");
  if (entry.value.size() > kMostExemptNames)
    entry.refuse("there may be " + count_of(kMostExemptNames, "name") + " at most");
  std::vector<std::string> names;
  for (const auto& item : entry.value) names.push_back(entry.text_of(item));
  return names;
}

Exemption exemption_of(const YAML::Node& node) {
  const auto entries = entries_of(
      node, {"cluster", "user", "account", "namespace", "partition", "qos", "job_name", "kind", "shorter_than"});
  if (entries.empty()) throw YAML::Exception(node.Mark(), "this exemption is empty; give it a user or a kind, say");
  Exemption exemption;
  for (const Entry& entry : entries) {
    if (entry.name == "shorter_than") {
      exemption.shorter_than = threshold_length(entry);
    } else if (entry.name == "kind") {
      for (const std::string& name : exempt_names(entry)) {
        exemption.kinds.push_back(entry.reading([&] { return finding_kind_named(name); }));
      }
    } else {
      exemption.conditions.push_back({*field_named(entry.name), exempt_names(entry)});
    }
  }
  return exemption;
}

std::vector<Exemption> exemptions_of(const Entry& list) {
  if (!list.value.IsSequence() && !list.value.IsNull()) list.refuse("write a list, like [{partition: debug}]");
  if (list.value.size() > kMostExemptions) {
    list.refuse("there may be " + count_of(kMostExemptions, "exemption") + " at most");
  }
  std::vector<Exemption> exemptions;
  for (const auto& node : list.value) exemptions.push_back(exemption_of(node));
  return exemptions;
}

}  // namespace

FindingRules finding_rules_of(const Entry& section) {
  FindingRules rules;
  if (section.value.IsNull()) return rules;
  for (const Entry& entry :
       entries_of(section.value, {"shortest_job", "least_hours", "idle_ratio", "never_used_after", "gone_idle_after",
                                  "low_use_ratio", "slice_headroom_ratio", "exempt"})) {
    const std::string& name = entry.name;
    if (name == "shortest_job") rules.shortest_job = threshold_length(entry);
    if (name == "least_hours")
      rules.least_hours = threshold_number(entry, kMostLeastHours, "a number from 0 to 1000000");
    if (name == "idle_ratio") rules.idle_ratio = threshold_ratio(entry);
    if (name == "never_used_after") rules.never_used_after = threshold_length(entry);
    if (name == "gone_idle_after") rules.gone_idle_after = threshold_length(entry);
    if (name == "low_use_ratio") rules.low_use_ratio = threshold_ratio(entry);
    if (name == "slice_headroom_ratio") rules.slice_headroom_ratio = threshold_ratio(entry);
    if (name == "exempt") rules.exemptions = exemptions_of(entry);
  }
  return rules;
}

}  // namespace gauger::settings
