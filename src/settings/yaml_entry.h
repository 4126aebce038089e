#pragma once

#include <yaml-cpp/yaml.h>

#include "base/error.h"

namespace gauger::settings {

// A key of a map and its value. Errors point at the key, as a value that is left out has no line.
struct Entry {
  std::string name;
  YAML::Node value;
  YAML::Mark mark;

  [[noreturn]] void refuse(const std::string& cause) const { throw YAML::Exception(mark, name + ": " + cause); }

  std::string text_of(const YAML::Node& node) const {
    if (node.IsNull()) refuse("it has no value");
    if (!node.IsScalar()) refuse("it takes a single value");
    return node.Scalar();
  }

  // Runs `read`, and gives what it refuses this entry's place.
  auto reading(const auto& read) const {
    try {
      return read();
    } catch (const UsageError& error) {
      refuse(error.what());
    }
  }
};

// Throws unless `map` is one, and has each of its keys once, all among `names`.
std::vector<Entry> entries_of(const YAML::Node& map, const std::vector<std::string_view>& names);

}  // namespace gauger::settings
