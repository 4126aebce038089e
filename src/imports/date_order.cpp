#include "imports/date_order.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace gauger::imports {
namespace {

constexpr std::array<std::string_view, 3> kOrders{"dmy", "mdy", "ymd"};

}  // namespace

std::optional<cctz::civil_day> make_day(Digits year, Digits month, Digits day) {
  if (year.size != 2 && year.size != 4) return std::nullopt;
  if (year.size == 2) year.value += year.value < 70 ? 2000 : 1900;
  const cctz::civil_day date(year.value, month.value, day.value);
  // It would carry the 30th of February over into March.
  if (date.month() != month.value || date.day() != day.value) return std::nullopt;
  return date;
}

DateOrder::DateOrder(std::string_view given) {
  if (given.empty()) return;
  const auto* order = std::ranges::find(kOrders, to_lower(given));
  if (order == kOrders.end()) throw UsageError("--date-order is dmy, mdy or ymd, not " + quote(given));
  possible_.reset().set(static_cast<std::size_t>(order - kOrders.begin()));
}

std::optional<cctz::civil_day> DateOrder::arrange(const std::array<Digits, 3>& numbers, char mark,
                                                  std::string_view text) {
  const auto [first, second, third] = numbers;
  const std::array readings{make_day(third, second, first), make_day(third, first, second),
                            make_day(first, second, third)};
  std::bitset<3> valid;
  std::optional<cctz::civil_day> chosen;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    valid[i] = readings[i].has_value();
    if (!valid[i] || !possible_[i]) continue;
    if (!chosen) chosen = readings[i];
    if (chosen == readings[i]) continue;
    has_guessed_ = true;
    only_dots_guessed_ = only_dots_guessed_ && mark == '.' && third.size == 4;
  }
  if (!chosen && valid.any() && !witness_.empty()) {
    throw Error(fmt::format("{} has its day and month in another order than {}; write every date like 2026-01-31",
                            quote(text), quote(witness_)));
  }
  if (chosen && (possible_ & valid) != possible_) {
    possible_ &= valid;
    witness_ = text;
  }
  return chosen;
}

std::string_view DateOrder::settled() const {
  if (possible_.count() > 1) return {};
  return kOrders[possible_[0] ? 0 : possible_[1] ? 1 : 2];
}

}  // namespace gauger::imports
