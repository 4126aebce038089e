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
  // Of a Reader that takes a path: the word that it takes in place of one.
  std::string_view word_for_no_path;

  bool takes_as_path(std::string_view value) const;
  bool is_list() const { return std::holds_alternative<List>(target) || std::holds_alternative<ListReader>(target); }
  // Only a list takes more than one value.
  void assign(Settings& settings, const std::vector<std::string>& values) const;
};

std::span<const Key> keys();

}  // namespace gauger::settings
