#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gauger::compat {

struct ExporterFlag {
  enum Support { kServed, kOwn, kUnserved };

  Support support;
  std::string_view name;
  std::string_view alias;
  // `~` stands for `DCGM_EXPORTER_`.
  std::string_view variable;
  // Empty for a switch. Else what its value is; for one that is not served, the default, which draws no warning.
  std::string_view value;
  // What it does, or why it is not served.
  std::string_view text;

  bool is_switch() const { return value.empty(); }
  // It may be repeated, and its values add up.
  bool is_list() const { return value.ends_with(",..."); }
  std::string full_variable() const {
    return variable.starts_with('~') ? "DCGM_EXPORTER_" + std::string(variable.substr(1)) : std::string(variable);
  }
};

std::span<const ExporterFlag> exporter_flags();

}  // namespace gauger::compat
