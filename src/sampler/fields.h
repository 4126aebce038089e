#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

// The fields of one line of the table format.
namespace gauger::sampler {

inline constexpr std::string_view kUnknownField = "-";

// Each appends a tab and the field.
void append_text_field(std::string& line, std::string_view text);
void append_number_field(std::string& line, double value);

// Takes a line's fields from left to right. Each call throws an Error if the field is missing or malformed.
class Fields {
 public:
  explicit Fields(std::string_view line);

  // The first field.
  std::string_view kind() const { return kind_; }
  std::size_t left() const;

  // Empty if the line has ended, as editors drop tabs from its end.
  std::string text();
  // NaN if it is unknown.
  double figure();

  template <class Number>
  Number number() {
    const std::string_view field = next();
    if (const auto value = parse_number<Number>(field)) return *value;
    throw Error(quote(field) + (std::is_integral_v<Number> ? " is not a whole number in range" : " is not a number"));
  }

  template <class Number>
  std::optional<Number> optional_number() {
    return take_unknown() ? std::nullopt : std::optional{number<Number>()};
  }

 private:
  std::string_view next();
  bool take_unknown();

  std::string_view kind_;
  // From the tab before the next field.
  std::string_view rest_;
};

}  // namespace gauger::sampler
