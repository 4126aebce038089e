#pragma once

#include <cctz/civil_time.h>

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

namespace gauger::imports {

struct Digits {
  std::int64_t value = 0;
  int size = 0;
};

// Nothing if there is no such day.
std::optional<cctz::civil_day> make_day(Digits year, Digits month, Digits day);

// The order of day, month and year in the dates of one file. Each date rules out the orders in which it is none.
class DateOrder {
 public:
  // `dmy`, `mdy`, `ymd`, or empty to leave it to the dates. Throws UsageError.
  explicit DateOrder(std::string_view given = {});

  // Reads the numbers of the cell `text`, and guesses if it must. Nothing if they are no date. Throws an Error if they
  // are one only in an order that an earlier date has ruled out.
  std::optional<cctz::civil_day> arrange(const std::array<Digits, 3>& numbers, char mark, std::string_view text);

  bool has_guessed() const { return has_guessed_; }
  // Every date so far was read right, as far as anything shows.
  bool is_trusted() const { return !has_guessed_ || (only_dots_guessed_ && possible_[0]); }
  // The name of the only order that is left, else empty.
  std::string_view settled() const;

 private:
  std::bitset<3> possible_{0b111};
  // The last cell that ruled an order out.
  std::string witness_;
  bool has_guessed_ = false;
  // A date such as 01.02.2026 has its day first, unless the file shows otherwise.
  bool only_dots_guessed_ = true;
};

}  // namespace gauger::imports
