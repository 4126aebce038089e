#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gauger {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text.append(before).append(part);
    before = separator;
  }
  return text;
}

// The whole of `text` as a finite decimal number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if constexpr (std::is_floating_point_v<Number>) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return value;
}

// With U+FFFD in place of each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// The start of valid UTF-8, to at most `most` bytes, and not cut within a character.
std::string_view first_bytes(std::string_view text, std::size_t most);

// Safe on a terminal: control and text-direction characters are spelt out, as in `\x1b`.
std::string printable(std::string_view text);

// For a message: printable, in single quotes, and cut short if long.
std::string quote(std::string_view text);

// "1 row", "12,000 rows".
std::string count_of(std::int64_t count, std::string_view noun);

}  // namespace gauger
