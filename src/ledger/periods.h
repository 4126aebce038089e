#pragma once

#include <span>
#include <vector>

#include "model/field.h"
#include "model/prices.h"
#include "settings/zone.h"

namespace gauger::ledger {

constexpr bool is_calendar(Field field) { return field >= Field::kDate; }

// A window cut wherever a price begins or one of the calendar's `fields` changes, so that neither does within a period.
class Periods {
 public:
  // It is also cut at `more_cuts`.
  Periods(Interval window, std::span<const Field> fields, const settings::Zone& zone, const PriceList& prices,
          std::span<const Seconds> more_cuts = {});

  Interval window() const { return window_; }
  std::span<const Interval> all() const { return periods_; }
  // Those that `time` has a part in.
  std::span<const Interval> touching(Interval time) const;

  // `2026-01-31`, `2026-W05` or `2026-01`. `period` is one of `all`, and `field` one of the constructor's.
  std::string_view label(const Interval& period, Field field) const;

 private:
  Interval window_;
  std::vector<Interval> periods_;
  std::vector<std::array<std::string, 3>> labels_;
};

}  // namespace gauger::ledger
