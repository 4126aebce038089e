#include "settings/yaml_file.h"

#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "settings/findings_section.h"
#include "settings/keys.h"
#include "yaml/limits.h"

namespace gauger::settings {
namespace {

constexpr std::size_t kLongestFile = 1 << 20;
constexpr std::size_t kMostPrices = 1000;
constexpr double kHighestPrice = 1e9;

Money money_of(const std::string& text) {
  const auto amount = parse_number<double>(text);
  if (!amount || *amount < 0 || *amount > kHighestPrice) {
    throw UsageError(quote(text) + " is not a price; write a number from 0 to 1000000000, such as 2.50");
  }
  return std::llround(*amount * kMoneyUnit);
}

Seconds start_of(const std::string& text, const Zone& zone) {
  // As epoch seconds, a bare year would make next year's price apply to every past bill.
  if (text.size() == 4 && parse_number<int>(text)) throw UsageError("write the whole date, like " + text + "-01-01");
  return zone.parse(text);
}

Price price_of(const YAML::Node& node, const Zone& zone) {
  const auto entries = entries_of(node, {"model", "partition", "qos", "from", "per_hour"});
  if (std::ranges::count(entries, "per_hour", &Entry::name) == 0) {
    throw YAML::Exception(node.Mark(), "this price has no per_hour");
  }
  Price price;
  for (const Entry& entry : entries) {
    const std::string text(trim(entry.text_of(entry.value)));
    if (text.empty()) entry.refuse("it is empty");
    if (entry.name == "model") price.model = text;
    if (entry.name == "partition") price.partition = text;
    if (entry.name == "qos") price.qos = text;
    if (entry.name == "from") price.from = entry.reading([&] { return start_of(text, zone); });
    if (entry.name == "per_hour") price.per_hour = entry.reading([&] { return money_of(text); });
  }
  return price;
}

std::vector<Price> prices_of(const Entry& list, const Zone& zone) {
  if (!list.value.IsSequence() && !list.value.IsNull())
    list.refuse("write a list, like [{model: a100, per_hour: 2.50}]");
  if (list.value.size() > kMostPrices) list.refuse("there may be " + count_of(kMostPrices, "price") + " at most");
  std::vector<Price> prices;
  std::set<std::tuple<std::string, std::string, std::string, Seconds>> seen;
  for (const auto& node : list.value) {
    const Price& price = prices.emplace_back(price_of(node, zone));
    if (!seen.emplace(to_lower(price.model), price.partition, price.qos, price.from).second) {
      throw YAML::Exception(node.Mark(), "an earlier price is for the same devices; give this one a later `from`");
    }
  }
  return prices;
}

void assign(Settings& settings, const Key& key, const Entry& entry, const Places& places) {
  std::vector<std::string> values;
  if (key.is_list() && entry.value.IsSequence()) {
    for (const auto& item : entry.value) values.push_back(entry.text_of(item));
  } else if (std::holds_alternative<Key::ListReader>(key.target) && entry.value.IsMap()) {
    for (const auto& item : entry.value) values.push_back(entry.text_of(item.first) + "=" + entry.text_of(item.second));
  } else {
    values.push_back(entry.text_of(entry.value));
  }
  if (!key.is_list() && key.takes_as_path(values[0])) {
    values[0] =
        values[0].starts_with("~/") ? places.home() / values[0].substr(2) : settings.file.parent_path() / values[0];
  }
  entry.reading([&] { key.assign(settings, values); });
}

// `count` is of the nodes so far.
profile::Node plain_node(const YAML::Node& from, const YAML::Mark& mark, std::size_t depth, std::size_t& count) {
  if (++count > profile::kMostNodes || depth > profile::kDeepestNode) {
    throw YAML::Exception(mark, "profile: it may have " + count_of(profile::kMostNodes, "value") + " at most, " +
                                    std::to_string(profile::kDeepestNode) + " deep");
  }
  using Kind = profile::Node::Kind;
  profile::Node node{.line = mark.line + 1};
  if (from.IsScalar()) {
    node.kind = Kind::kText;
    node.text = from.Scalar();
  } else if (from.IsSequence()) {
    node.kind = Kind::kList;
    for (const auto& item : from) node.children.push_back(plain_node(item, item.Mark(), depth + 1, count));
  } else if (from.IsMap()) {
    node.kind = Kind::kMap;
    for (const auto& pair : from) {
      node.children.push_back(plain_node(pair.second, pair.first.Mark(), depth + 1, count));
      node.children.back().key = pair.first.Scalar();
    }
  }
  return node;
}

profile::Node read_document(Settings& settings, const YAML::Node& document, const Places& places) {
  std::vector<std::string_view> names;
  for (const Key& key : keys()) names.push_back(key.name);
  names.insert(names.end(), {"prices", "findings", "profile"});
  const auto entries = entries_of(document, names);
  for (const Entry& entry : entries) {
    const auto key = std::ranges::find(keys(), entry.name, &Key::name);
    if (key != keys().end()) assign(settings, *key, entry, places);
    if (entry.name == "findings") settings.findings = finding_rules_of(entry);
  }
  // Last, as their dates are in the file's own zone: a bill does not depend on who asks for it.
  if (const auto list = std::ranges::find(entries, "prices", &Entry::name); list != entries.end()) {
    settings.prices.prices = prices_of(*list, settings.timezone);
  }
  const auto section = std::ranges::find(entries, "profile", &Entry::name);
  if (section == entries.end()) return {};
  std::size_t count = 0;
  return plain_node(section->value, section->mark, 0, count);
}

}  // namespace

std::filesystem::path file_to_read(const Flags& flags, const Environment& environment, const Places& places) {
  if (const auto flag = flags.find("config"); flag != flags.end()) {
    if (flag->second.back().empty()) throw UsageError("--config: the path is empty");
    return flag->second.back();
  }
  if (const auto variable = environment.find("GAUGER_CONFIG"); variable != environment.end()) return variable->second;
  for (const auto& file : places.settings_files()) {
    std::error_code out_of_reach;
    if (std::filesystem::exists(file, out_of_reach)) return file;
  }
  return {};
}

profile::Node read_yaml_file(Settings& settings, const Places& places) {
  const std::string text = read_file(settings.file, kLongestFile);
  const auto place_of = [&](const YAML::Exception& error) {
    return settings.file.string() + ":" + std::to_string(error.mark.line + 1) + ": ";
  };
  try {
    yaml::check_limits(text, settings.file);
    std::optional<profile::Node> section;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (section) throw YAML::Exception(document.Mark(), "a second document begins here; take out the `---`");
      section = read_document(settings, document, places);
    }
    return section.value_or(profile::Node{});
  } catch (const YAML::ParserException& error) {
    // Quoted, so that a tab or another unseen character shows.
    const auto lines = split(text, '\n');
    const auto line = lines[std::min(static_cast<std::size_t>(error.mark.line), lines.size() - 1)];
    throw Error(place_of(error) + "this is not YAML (" + error.msg + "): " + quote(line));
  } catch (const YAML::Exception& error) {
    throw Error(place_of(error) + error.msg);
  }
}

}  // namespace gauger::settings
