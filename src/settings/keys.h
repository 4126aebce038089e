#pragma once

#include <span>
#include <variant>

#include "settings/settings.h"

namespace gauger::settings {

// A setting that is written as text. `node_name` is also the flag `--node-name` and the variable GAUGER_NODE_NAME.
struct Key {
  using Path = std::filesystem::path Settings::*;
  using List = std::vector<std::string> Settings::*;
  // Throws UsageError.
  using Reader = void (*)(Settings&, const std::string&);
  using ListReader = void (*)(Settings&, const std::vector<std::string>&);

  std::string_view name;
  std::variant<Path, List, Reader, ListReader> target;

  bool is_path() const { return std::holds_alternative<Path>(target); }
  bool is_list() const { return std::holds_alternative<List>(target) || std::holds_alternative<ListReader>(target); }
  // Only a list takes more than one value.
  void assign(Settings& settings, const std::vector<std::string>& values) const;
};

std::span<const Key> keys();

}  // namespace gauger::settings
