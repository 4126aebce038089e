#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

// The kernel's small text files. Any of them may be missing, garbled, or fail when it is read.
namespace gauger::devices {

// Without the space around it. Nothing, with errno set, if it cannot be read.
std::optional<std::string> read_attribute(const std::filesystem::path& file);

template <class Number>
std::optional<Number> read_number(const std::filesystem::path& file) {
  return parse_number<Number>(read_attribute(file).value_or(""));
}

// With or without `0x`.
std::optional<std::uint64_t> parse_hex(std::string_view text);

// What follows the separator in the first line that begins with `key` and it; empty if there is no such line.
std::string_view value_in(std::string_view lines, std::string_view key, char separator);

}  // namespace gauger::devices
