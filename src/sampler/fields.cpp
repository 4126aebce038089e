#include "sampler/fields.h"

#include <algorithm>

#include "profile/json_writer.h"
#include "profile/samples.h"

namespace gauger::sampler {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
// A spreadsheet would take a field that starts so for a formula or a quotation, and an editor may trim it.
constexpr std::string_view kNeverFirst = "=+-@\" ";

}  // namespace

void append_text_field(std::string& line, std::string_view text) {
  const bool is_safe_utf8 = printable(text) == text;
  line += '\t';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_at_risk =
        (i == 0 && kNeverFirst.find(text[i]) != std::string_view::npos) || (i + 1 == text.size() && byte == ' ');
    if (is_at_risk || byte < 0x20 || byte == '\\' || (byte >= 0x7F && !is_safe_utf8)) {
      line.append("\\x").append(1, kHexDigits[byte >> 4]).append(1, kHexDigits[byte & 0xF]);
    } else {
      line += text[i];
    }
  }
}

void append_number_field(std::string& line, double value) {
  line += '\t';
  if (std::isfinite(value)) {
    profile::append_number(line, value);
  } else {
    line += kUnknownField;
  }
}

Fields::Fields(std::string_view line) {
  line = trim(line);
  kind_ = line.substr(0, line.find('\t'));
  rest_ = line.substr(kind_.size());
}

std::size_t Fields::left() const { return std::ranges::count(rest_, '\t'); }

std::string_view Fields::next() {
  if (rest_.empty()) throw Error("this " + quote(kind_) + " line has too few fields");
  rest_.remove_prefix(1);
  const std::string_view field = rest_.substr(0, rest_.find('\t'));
  rest_.remove_prefix(field.size());
  return trim(field);
}

bool Fields::take_unknown() {
  const std::string_view before = rest_;
  if (next() == kUnknownField) return true;
  rest_ = before;
  return false;
}

std::string Fields::text() {
  if (rest_.empty()) return {};
  std::string_view field = next();
  std::string text;
  for (auto escape = field.find('\\'); escape != std::string_view::npos; escape = field.find('\\')) {
    const std::string_view spelt = field.substr(escape, 4);
    unsigned char byte = 0;
    if (spelt.size() < 4 || spelt[1] != 'x' ||
        std::from_chars(spelt.data() + 2, spelt.data() + 4, byte, 16).ptr != spelt.data() + 4) {
      throw Error(quote(spelt) + " is not an escape; write a backslash as \\x5c");
    }
    text.append(field.substr(0, escape)).append(1, static_cast<char>(byte));
    field.remove_prefix(escape + spelt.size());
  }
  return text.append(field);
}

double Fields::figure() { return take_unknown() ? profile::kUnknown : number<double>(); }

}  // namespace gauger::sampler
