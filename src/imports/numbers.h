#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace gauger::imports {

// Empty, or one of the words with which Slurm, databases and data frames say so.
bool is_absent(std::string_view cell);

// The seconds in a unit such as `h`, `min` or `hours`, given in lower case.
std::optional<double> seconds_in(std::string_view unit);

// Reads the numbers of one table, however they are spelt. Each call throws an Error that names the value and the fix.
class Numbers {
 public:
  // Nothing if the text is no number.
  std::optional<double> parse(std::string_view text);

  // From 0 to `most`. Nothing if the cell is absent.
  std::optional<double> count(std::string_view cell, std::int64_t most);

  enum class TwoParts { kMinutesAndSeconds, kAmbiguous };
  // A number of `unit` seconds, `[D-]HH:MM:SS`, `2 days, 1:00:00`, `1h30m`, `2 hours` or `PT2H`. Nothing if the cell
  // is absent.
  std::optional<Seconds> duration(std::string_view cell, TwoParts two_parts, double unit = 1);

  // The first number such as 1.234, unless another has shown that points mark fractions. Otherwise empty.
  std::string_view maybe_grouped() const { return has_decimal_point_ ? std::string_view() : maybe_grouped_; }

 private:
  std::optional<double> parse_spelt(std::string_view text);
  char decimal_mark_of(std::string_view number, std::string_view text);

  // 1.234 is a fraction, unless another number of the table shows that its point groups thousands.
  std::string maybe_grouped_;
  std::string continental_;
  bool has_decimal_point_ = false;
};

}  // namespace gauger::imports
