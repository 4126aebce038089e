#include "imports/stamp.h"

#include <array>
#include <utility>

#include "base/error.h"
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

struct Digits {
  std::int64_t value = 0;
  int size = 0;
};

class StampParser {
 public:
  StampParser(std::string_view text, DateOrder order) : text_(text), rest_(text), order_(order) {}

  std::optional<Stamp> parse() {
    while (!rest_.empty()) {
      if (!take_part()) return std::nullopt;
    }
    if (!arrange_date()) return std::nullopt;
    const auto [year, month, day] = date_;
    const cctz::civil_second wall(year.value, month.value, day.value, hour_, minute_, second_);
    // It would carry the 30th of February over into March.
    if (wall.month() != month.value || wall.day() != day.value || minute_ > 59 || second_ > 60) return std::nullopt;
    return Stamp{wall, offset_};
  }

 private:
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
    if (numbers_ == 0 && (digits.size == 8 || digits.size == 14)) {
      const std::int64_t date = digits.size == 8 ? digits.value : digits.value / 1'000'000;
      date_ = {{{date / 10'000, 4}, {date / 100 % 100, 2}, {date % 100, 2}}};
      numbers_ = date_.size();
      return digits.size == 8 || set_packed_clock(digits.value % 1'000'000);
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

  // Puts the date's numbers in the order year, month, day.
  bool arrange_date() {
    if (numbers_ != (named_month_ != 0 ? 2U : 3U)) return false;
    const auto [first, second, third] = date_;
    if (named_month_ != 0) {
      const Digits month{named_month_, 2};
      date_ = first.size == 4 ? std::array{first, month, second} : std::array{second, month, first};
    } else if (first.size != 4) {
      // 26-01-31 may have its year at either end.
      if (third.size != 4 && date_mark_ == '-' && order_ == DateOrder::kUnknown) return false;
      date_ =
          is_day_first(first.value, second.value) ? std::array{third, second, first} : std::array{third, first, second};
    }
    Digits& year = date_[0];
    if (year.size == 2) year.value += year.value < 70 ? 2000 : 1900;
    return year.size == 2 || year.size == 4;
  }

  bool is_day_first(std::int64_t first, std::int64_t second) const {
    if (order_ != DateOrder::kUnknown) return order_ == DateOrder::kDayFirst;
    if (first > 12 || second > 12 || first == second) return first > 12;
    // Wherever dates have dots, the day is first.
    if (date_mark_ == '.') return true;
    throw Error(quote(text_) + " may have the day or the month first; add --date-order dmy or --date-order mdy");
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
  DateOrder order_;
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

DateOrder date_order_named(std::string_view name) {
  if (name.empty()) return DateOrder::kUnknown;
  if (to_lower(name) == "dmy") return DateOrder::kDayFirst;
  if (to_lower(name) == "mdy") return DateOrder::kMonthFirst;
  throw UsageError("--date-order is dmy or mdy, not " + quote(name));
}

std::optional<Stamp> parse_stamp(std::string_view text, DateOrder order) { return StampParser(text, order).parse(); }

}  // namespace gauger::imports
