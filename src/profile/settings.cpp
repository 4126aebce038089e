#include "profile/settings.h"

#include "base/duration_range.h"
#include "base/environment.h"
#include "base/text.h"

namespace gauger::profile {
namespace {

namespace fs = std::filesystem;

Duration interval_of(const Node& node, Duration longest) {
  return parsed(node, [&](std::string_view text) { return parse_duration_between(text, kShortestInterval, longest); });
}

std::vector<Level> levels_of(const Node& node) {
  std::vector<Level> levels;
  for (const Node& item : items_of(node)) {
    const Level level = parsed(item, level_named);
    if (std::ranges::count(levels, level) == 0) levels.push_back(level);
  }
  if (levels.empty()) throw Refusal(node, "it is empty");
  return levels;
}

fs::path file_of(const Node& node, const std::string& text, const fs::path& folder) {
  if (text.empty()) throw Refusal(node, "it is empty");
  if (!text.starts_with("~/")) return (folder / text).lexically_normal();
  const std::string_view home = environment_variable("HOME");
  if (home.empty()) throw Refusal(node, "HOME is not set; write the whole path");
  return fs::path(home) / text.substr(2);
}

std::string python_class_of(const Node& node, const fs::path& folder) {
  const std::string& text = text_of(node);
  const auto colon = text.rfind(':');
  if (colon == 0 || colon >= text.size() - 1) {
    throw Refusal(node, quote(text) + " names no class; write it like mylab.py:Queue or mylab.collectors:Queue");
  }
  const std::string module = text.substr(0, colon);
  return module.ends_with(".py") ? file_of(node, module, folder).string() + text.substr(colon) : text;
}

bool is_on(const Node& node) {
  const std::string word = to_lower(text_of(node));
  if (word == "on" || word == "true" || word == "yes") return true;
  if (word == "off" || word == "false" || word == "no") return false;
  throw Refusal(node, quote(node.text) + " is neither on nor off; for a rate, write {interval: 5s}");
}

// Nothing if it is off.
std::optional<CollectorChoice> collector_of(const Node& node, const fs::path& folder) {
  const bool is_ours = std::ranges::count(kBuiltInCollectors, node.key) > 0;
  CollectorChoice choice{node.key};
  bool is_wanted = true;
  if (node.kind == Node::Kind::kText) {
    is_wanted = is_on(node);
  } else {
    std::vector<std::string_view> keys{"enabled", "interval"};
    if (!is_ours) keys.insert(keys.end(), {"python", "library", "options"});
    for (const Node& entry : entries_of(node, keys)) {
      if (entry.key == "enabled") is_wanted = is_on(entry);
      if (entry.key == "interval") choice.interval = interval_of(entry, kLongestCollectorInterval);
      if (entry.key == "python") choice.python = python_class_of(entry, folder);
      if (entry.key == "library") choice.library = file_of(entry, text_of(entry), folder);
      if (entry.key != "options") continue;
      for (const Node& option : entries_of(entry)) {
        if (option.key.empty() || option.key.find('=') != std::string::npos)
          throw Refusal(entry, "a name is empty or has an =");
        choice.options[option.key] = text_of(option);
      }
    }
  }
  if (!is_ours && !choice.is_users()) {
    throw Refusal(node,
                  "it is not one of " + join(kBuiltInCollectors, ", ") + "; your own needs `python` or `library`");
  }
  if (!choice.python.empty() && !choice.library.empty()) throw Refusal(node, "give `python` or `library`, not both");
  return is_wanted ? std::optional(choice) : std::nullopt;
}

void read_collectors(const Node& node, const fs::path& folder, std::vector<CollectorChoice>& collectors) {
  for (const Node& entry : entries_of(node)) {
    std::erase_if(collectors, [&](const CollectorChoice& choice) { return choice.name == entry.key; });
    if (auto choice = collector_of(entry, folder)) collectors.push_back(std::move(*choice));
  }
}

void read_thresholds(const Node& node, Thresholds& thresholds) {
  std::vector<std::string_view> names;
  names.reserve(kThresholds.size());
  for (const auto& threshold : kThresholds) names.push_back(threshold.name);
  entries_of(node, names);
  for (const auto& [name, member, highest] : kThresholds) {
    if (const Node* entry = find_entry(node, name)) thresholds.*member = number_of(*entry, 0, highest);
  }
}

// With those that are off, so that turning one off does not make a mistake of its plots.
std::vector<std::string> users_collectors_in(const Node& section) {
  std::vector<std::string> names;
  if (const Node* collectors = find_entry(section, "collectors")) {
    for (const Node& entry : entries_of(*collectors)) {
      if (std::ranges::count(kBuiltInCollectors, entry.key) == 0) names.push_back(entry.key);
    }
  }
  return names;
}

void read_plot_section(const Node& node, const std::vector<std::string>& own_collectors, Settings& settings) {
  entries_of(node, {"default_subsets", "subsets"});
  if (const Node* subsets = find_entry(node, "subsets")) read_plots(*subsets, own_collectors, settings.plots);
  const Node* defaults = find_entry(node, "default_subsets");
  if (defaults == nullptr) return;
  std::vector<std::string> known;
  for (const Plot& plot : settings.plots) {
    if (std::ranges::count(known, plot.subset) == 0) known.push_back(plot.subset);
  }
  known.insert(known.end(), own_collectors.begin(), own_collectors.end());
  settings.default_subsets.clear();
  for (const Node& item : items_of(*defaults)) {
    if (std::ranges::count(known, text_of(item)) == 0) {
      throw Refusal(item, quote(item.text) + " is no subset; there are " + printable(join(known, ", ")));
    }
    settings.default_subsets.push_back(item.text);
  }
}

}  // namespace

Settings read_settings(const Node& section, const fs::path& file) {
  Settings settings;
  try {
    for (const Node& entry : entries_of(section, {"interval", "levels", "collectors", "thresholds", "plots"})) {
      if (entry.key == "interval") settings.interval = interval_of(entry, kLongestInterval);
      if (entry.key == "levels") settings.levels = levels_of(entry);
      if (entry.key == "collectors") read_collectors(entry, fs::absolute(file).parent_path(), settings.collectors);
      if (entry.key == "thresholds") read_thresholds(entry, settings.thresholds);
    }
    // Last, as a user's collector is a subset.
    if (const Node* plots = find_entry(section, "plots")) {
      read_plot_section(*plots, users_collectors_in(section), settings);
    }
  } catch (const Refusal& refusal) {
    throw Error(file.string() + ":" + std::to_string(refusal.line()) + ": " + refusal.what());
  }
  return settings;
}

}  // namespace gauger::profile
