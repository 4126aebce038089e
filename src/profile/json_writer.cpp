#include "profile/json_writer.h"

#include <array>
#include <utility>

#include "base/text.h"

namespace gauger::profile {

void JsonWriter::separate() {
  if (std::exchange(needs_comma_, true)) output_ += ',';
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  output_ += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  output_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  output_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  static constexpr std::string_view kHex = "0123456789abcdef";
  separate();
  output_ += '"';
  for (const char c : valid_utf8(value)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ') {
      output_.append("\\u00").append({kHex[byte / 16], kHex[byte % 16]});
      continue;
    }
    if (c == '"' || c == '\\') output_ += '\\';
    output_ += c;
  }
  output_ += '"';
  return *this;
}

JsonWriter& JsonWriter::number(std::optional<double> value) {
  separate();
  if (value && std::isfinite(*value)) {
    append_number(output_, *value);
  } else {
    output_ += "null";
  }
  return *this;
}

JsonWriter& JsonWriter::flag(bool value) {
  separate();
  output_ += value ? "true" : "false";
  return *this;
}

void append_number(std::string& output, double value) {
  static constexpr double kExactIntegers = 0x1p53;
  std::array<char, 32> digits{};
  const bool is_whole = std::abs(value) < kExactIntegers && value == std::trunc(value);
  const auto written = is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(value))
                                : std::to_chars(digits.begin(), digits.end(), value);
  output.append(digits.data(), written.ptr);
}

}  // namespace gauger::profile
