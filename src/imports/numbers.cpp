#include "imports/numbers.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace gauger::imports {
namespace {

// As in 1,234 or 12,345,678.
bool is_grouped(std::string_view whole, char mark) {
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole.front() == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole.size() - i) % 4 == 0 ? whole[i] != mark : !is_digit(whole[i])) return false;
  }
  return true;
}

// With a plain space for each of the other marks that only ever group thousands.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view mark : {"\u00a0", "\u202f", "\u2019", "'"}) {
    for (auto at = plain.find(mark); at != std::string_view::npos; at = plain.find(mark))
      plain.replace(at, mark.size(), " ");
  }
  return plain;
}

std::optional<double> read_clock(std::string_view text, Numbers::TwoParts two_parts) {
  const std::string_view written = text;
  std::optional<std::uint32_t> days;
  if (const auto* end = std::ranges::find_if_not(text, is_digit); *end == '-' || *end == ' ') {
    days = parse_number<std::uint32_t>({text.begin(), end});
    text = {end, text.end()};
    const std::array<std::string_view, 5> joints{"-", " days, ", " day, ", " days ", " day "};
    const auto* joint = std::ranges::find_if(joints, [&](auto word) { return text.starts_with(word); });
    if (!days || joint == joints.end()) return std::nullopt;
    text.remove_prefix(joint->size());
  }
  const std::size_t first = text.find(':');
  const std::size_t last = text.rfind(':');
  if (first == last && (days || two_parts == Numbers::TwoParts::kAmbiguous)) {
    throw Error(quote(written) + " may be hours and minutes, or minutes and seconds; write it as HH:MM:SS");
  }
  const std::size_t minutes_at = first == last ? 0 : first + 1;
  const auto hours = first == last ? 0 : parse_number<std::uint32_t>(text.substr(0, first));
  const auto minutes = parse_number<std::uint32_t>(text.substr(minutes_at, last - minutes_at));
  const auto seconds = parse_number<double>(text.substr(last + 1));
  if (!hours || !minutes || !seconds || (first != last && *minutes > 59) || *seconds < 0 || *seconds >= 60) return {};
  return static_cast<double>(days.value_or(0) * kDay + *hours * kHour + *minutes * kMinute) + *seconds;
}

// Counts with their units, as people and ISO 8601 write them.
std::optional<double> read_units(std::string_view cell) {
  const std::string lower = to_lower(cell);
  std::string_view text = lower;
  const auto take = [&](std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text = trim(text.substr(taken.size()));
    return taken;
  };
  bool in_iso_date = take("p") == "p";
  double total = 0;
  do {
    if (in_iso_date && take("t") == "t") in_iso_date = false;
    const auto count = parse_number<double>(take("0123456789."));
    // Before the T, an M is a month, which has no fixed length.
    const auto unit = seconds_in(take(in_iso_date ? "wd" : "abcdefghijklmnopqrstuvwxyz"));
    if (!count || !unit) return std::nullopt;
    total += *count * *unit;
    if (text.starts_with(", ")) take(",");
  } while (!text.empty());
  return total;
}

}  // namespace

std::optional<double> seconds_in(std::string_view unit) {
  static const std::map<std::string_view, double> units{
      {"ns", 1e-9},      {"nanosecond", 1e-9}, {"us", 1e-6},    {"microsecond", 1e-6},
      {"ms", 1e-3},      {"msec", 1e-3},       {"milli", 1e-3}, {"millisecond", 1e-3},
      {"s", 1},          {"sec", 1},           {"second", 1},   {"m", kMinute},
      {"min", kMinute},  {"minute", kMinute},  {"h", kHour},    {"hr", kHour},
      {"hour", kHour},   {"d", kDay},          {"day", kDay},   {"w", 7 * kDay},
      {"week", 7 * kDay}};
  if (unit.size() > 2 && unit.ends_with('s')) unit.remove_suffix(1);
  const auto found = units.find(unit);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

bool is_absent(std::string_view cell) {
  if (cell.empty()) return true;
  if (is_digit(cell.front()) || is_digit(cell.back())) return false;
  constexpr std::array<std::string_view, 12> kWords{"unknown", "none", "none assigned", "n/a", "na",  "#n/a",
                                                    "null",    "nan",  "(null)",        "nat", "\\n", "-"};
  return std::ranges::find(kWords, to_lower(cell)) != kWords.end();
}

std::optional<double> Numbers::parse(std::string_view text) {
  if (const auto whole = parse_number<std::int64_t>(text)) return static_cast<double>(*whole);
  if (!is_grouped(text, '.')) {
    if (const auto plain = parse_number<double>(text)) {
      has_decimal_point_ = has_decimal_point_ || text.find('.') != std::string_view::npos;
      return plain;
    }
  }
  return parse_spelt(text);
}

std::optional<double> Numbers::parse_spelt(std::string_view text) {
  constexpr std::size_t kLongestNumber = 64;
  if (text.size() > kLongestNumber) return std::nullopt;
  const std::string spaced = with_plain_spaces(text);
  std::string_view number = trim(spaced);
  if (number.starts_with('+')) number.remove_prefix(1);
  if (number.find_first_not_of("0123456789., ") != std::string_view::npos) return std::nullopt;

  const std::size_t point = number.rfind(decimal_mark_of(number, text));
  std::string digits(number.substr(0, point));
  if (const auto mark = digits.find_first_of("., ");
      mark != std::string_view::npos && !is_grouped(digits, digits[mark]))
    return {};
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  if (point != std::string_view::npos) digits.append(".").append(number.substr(point + 1));
  return parse_number<double>(digits);
}

char Numbers::decimal_mark_of(std::string_view number, std::string_view text) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return '.';
  char mark = number[last];
  if (number.find(mark) != last) {
    mark = mark == '.' ? ',' : '.';
  } else if (is_grouped(number, ',')) {
    throw Error(fmt::format("{0} may be {1}{2} or {1}.{2}; write numbers with a decimal point and no thousands mark",
                            quote(text), number.substr(0, last), number.substr(last + 1)));
  } else if (is_grouped(number, '.') && maybe_grouped_.empty()) {
    maybe_grouped_ = text;
  }
  if (mark == ',') continental_ = text;
  if (!maybe_grouped_.empty() && !continental_.empty()) {
    throw Error(
        fmt::format("the point in {} may mark thousands, as there is also {}; write numbers with no thousands mark",
                    quote(maybe_grouped_), quote(continental_)));
  }
  return mark;
}

std::optional<double> Numbers::count(std::string_view cell, std::int64_t most) {
  if (is_absent(cell)) return std::nullopt;
  const auto value = parse(cell);
  if (!value) throw Error(quote(cell) + " is not a number");
  if (*value < 0) throw Error(quote(cell) + " is negative");
  if (*value > static_cast<double>(most))
    throw Error(fmt::format("{} is more than the limit of {}", quote(cell), most));
  return value;
}

std::optional<Seconds> Numbers::duration(std::string_view cell, TwoParts two_parts, double unit) {
  if (is_absent(cell)) return std::nullopt;
  std::optional<double> seconds;
  if (cell.find(':') != std::string_view::npos) {
    seconds = read_clock(cell, two_parts);
  } else if (const auto count = parse(cell)) {
    seconds = *count * unit;
  } else {
    seconds = read_units(cell);
  }
  if (!seconds) throw Error(quote(cell) + " is not a duration; write it as seconds or as [D-]HH:MM:SS");
  if (*seconds < 0) throw Error(quote(cell) + " is negative");
  if (*seconds > kEndOfTime) throw Error(quote(cell) + " would end after the year 2200");
  return std::llround(*seconds);
}

}  // namespace gauger::imports
