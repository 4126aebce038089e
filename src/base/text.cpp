#include "base/text.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace gauger {
namespace {

constexpr char32_t kReplacement = 0xFFFD;
constexpr std::string_view kReplacementBytes = "\xEF\xBF\xBD";

struct Character {
  char32_t code;
  std::string_view bytes;
};

// The C library decodes only in the process's locale, which a service seldom has.
Character take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t size = lead < 0x80 ? 1 : lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  char32_t code = size == 1 ? lead : lead & (0x7FU >> size);
  bool valid = size > 0 && size <= text.size();
  for (std::size_t i = 1; valid && i < size; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    valid = (next & 0xC0) == 0x80;
    code = (code << 6) | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  valid = valid && code >= kLeast[size] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const Character character =
      valid ? Character{code, text.substr(0, size)} : Character{kReplacement, kReplacementBytes};
  text.remove_prefix(valid ? size : 1);
  return character;
}

bool steers_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string shift_letters(std::string_view text, char from_a, char to_a) {
  std::string shifted(text);
  for (char& c : shifted) {
    if (c >= from_a && c < from_a + 26) c = static_cast<char>(c - from_a + to_a);
  }
  return shifted;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  std::string valid;
  while (!text.empty()) valid += take_character(text).bytes;
  return valid;
}

std::string_view first_bytes(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80U) --most;
  return text.substr(0, most);
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (steers_terminal(code)) {
      std::array<char, 16> spelt{};
      std::snprintf(spelt.data(), spelt.size(), code < 0x100 ? "\\x%02x" : "\\u%04x", static_cast<unsigned>(code));
      safe += spelt.data();
    } else {
      safe += bytes;
    }
  }
  return safe;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  return std::string("'").append(printable(text.substr(0, kLongest))).append(text.size() > kLongest ? "...'" : "'");
}

std::string count_of(std::int64_t count, std::string_view noun) {
  std::string text = std::to_string(count);
  for (auto place = std::ssize(text) - 3; place > (count < 0 ? 1 : 0); place -= 3)
    text.insert(text.begin() + place, ',');
  return text.append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace gauger
