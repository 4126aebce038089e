#include "imports/stamp.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "imports/numbers.h"

namespace gauger::imports {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 6> kFillers{"t", "at", "st", "nd", "rd", "th"};

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

class StampParser {
 public:
  StampParser(std::string_view text, DateOrder& order) : text_(text), rest_(text), order_(order) {}

  std::optional<Stamp> parse() {
    take_if_iso();
    while (!rest_.empty()) {
      if (!take_part()) return std::nullopt;
    }
    const bool is_end_of_day = hour_ == 24 && minute_ == 0 && second_ == 0;
    if ((hour_ > 23 && !is_end_of_day) || minute_ > 59 || second_ > 60) return std::nullopt;
    const auto day = arrange_date();
    if (!day) return std::nullopt;
    return Stamp{cctz::civil_second(day->year(), day->month(), day->day(), hour_, minute_, second_), offset_};
  }

 private:
  // Most files spell every time as 2026-01-31T14:05:00, which is much quicker to read by place.
  void take_if_iso() {
    constexpr std::string_view kShape = "0000-00-00T00:00:00";
    const auto fits = [](char c, char shape) { return shape == '0' ? is_digit(c) : c == shape; };
    if (!std::ranges::equal(rest_, kShape, fits)) return;
    const auto two_at = [&](std::size_t place) { return (text_[place] - '0') * 10 + (text_[place + 1] - '0'); };
    date_ = {{{two_at(0) * 100 + two_at(2), 4}, {two_at(5), 2}, {two_at(8), 2}}};
    numbers_ = date_.size();
    rest_ = {};
    set_clock(two_at(11), two_at(14), two_at(17));
  }

  bool take_part() {
    const char next = rest_.front();
    if (is_digit(next)) return take_number();
    if (is_letter(next)) return take_word();
    if (skip("\u00a0") || skip("\u202f")) return true;
    rest_.remove_prefix(1);
    if (has_clock_ && (next == '+' || next == '-')) return take_offset(next == '-' ? -1 : 1);
    if (numbers_ == 1) date_mark_ = next;
    return next == '-' || next == ' ' || next == '/' || next == '.' || next == ',';
  }

  bool take_number() {
    const Digits digits = take_digits();
    if (skip(":")) return take_clock(digits);
    if (numbers_ == 0 && (digits.size == 8 || digits.size == 12 || digits.size == 14)) {
      const std::int64_t packed = digits.value * (digits.size == 8 ? 1'000'000 : digits.size == 12 ? 100 : 1);
      const std::int64_t date = packed / 1'000'000;
      date_ = {{{date / 10'000, 4}, {date / 100 % 100, 2}, {date % 100, 2}}};
      numbers_ = date_.size();
      return digits.size == 8 || set_packed_clock(packed % 1'000'000);
    }
    if (numbers_ == date_.size()) return digits.size == 6 && set_packed_clock(digits.value);
    date_[numbers_++] = digits;
    return digits.size <= 4;
  }

  bool take_clock(Digits hour) {
    const Digits minute = take_digits();
    const Digits second = skip(":") ? take_digits() : Digits{0, 2};
    return hour.size <= 2 && minute.size == 2 && second.size == 2 && set_clock(hour.value, minute.value, second.value);
  }

  bool set_packed_clock(std::int64_t clock) { return set_clock(clock / 10'000, clock / 100 % 100, clock % 100); }

  bool set_clock(std::int64_t hour, std::int64_t minute, std::int64_t second) {
    if (rest_.size() > 1 && is_digit(rest_[1]) && (skip(".") || skip(","))) take_digits();
    hour_ = hour;
    minute_ = minute;
    second_ = second;
    return !std::exchange(has_clock_, true);
  }

  bool take_offset(int sign) {
    const Digits first = take_digits();
    const bool is_packed = first.size == 4;
    const std::int64_t hours = is_packed ? first.value / 100 : first.value;
    const std::int64_t minutes = is_packed ? first.value % 100 : skip(":") ? take_digits().value : 0;
    if (first.size == 0 || hours > 14 || minutes > 59 || offset_.value_or(0) != 0) return false;
    offset_ = sign * (hours * kHour + minutes * kMinute);
    return true;
  }

  bool take_word() {
    const std::string_view written(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(written.size());
    if (written == "T") return true;
    const std::string word = to_lower(written);
    if (word == "z" || word == "utc" || word == "gmt") {
      offset_ = offset_.value_or(0);
      return true;
    }
    if (word == "am" || word == "pm") {
      if (hour_ < 1 || hour_ > 12) return false;
      hour_ = hour_ % 12 + (word == "pm" ? 12 : 0);
      return true;
    }
    const auto is_short_for = [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); };
    if (const auto* month = std::ranges::find_if(kMonths, is_short_for); month != kMonths.end()) {
      return std::exchange(named_month_, month - kMonths.begin() + 1) == 0;
    }
    return std::ranges::any_of(kWeekdays, is_short_for) || std::ranges::find(kFillers, word) != kFillers.end();
  }

  std::optional<cctz::civil_day> arrange_date() {
    if (numbers_ != (named_month_ != 0 ? 2U : 3U)) return std::nullopt;
    const auto [first, second, third] = date_;
    if (named_month_ == 0) {
      return first.size == 4 ? make_day(first, second, third) : order_.arrange(date_, date_mark_, text_);
    }
    const Digits month{named_month_, 2};
    const bool is_year_first = first.size == 4 || (second.size != 4 && order_.settled() == "ymd");
    return is_year_first ? make_day(first, month, second) : make_day(second, month, first);
  }

  Digits take_digits() {
    constexpr int kMostDigits = 18;
    Digits digits;
    for (; !rest_.empty() && is_digit(rest_.front()) && digits.size < kMostDigits; rest_.remove_prefix(1)) {
      digits = {digits.value * 10 + (rest_.front() - '0'), digits.size + 1};
    }
    return digits;
  }

  bool skip(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  std::string_view text_;
  std::string_view rest_;
  DateOrder& order_;
  std::array<Digits, 3> date_;
  std::size_t numbers_ = 0;
  char date_mark_ = ' ';
  std::int64_t named_month_ = 0;
  bool has_clock_ = false;
  std::int64_t hour_ = 0;
  std::int64_t minute_ = 0;
  std::int64_t second_ = 0;
  std::optional<Seconds> offset_;
};

}  // namespace

std::optional<Stamp> parse_stamp(std::string_view text, DateOrder& order) { return StampParser(text, order).parse(); }

}  // namespace gauger::imports
