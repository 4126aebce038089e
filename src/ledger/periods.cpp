#include "ledger/periods.h"

#include <fmt/core.h>

#include <set>

namespace gauger::ledger {
namespace {

cctz::civil_day first_day_after(cctz::civil_day day, Field field) {
  if (field == Field::kWeek) return cctz::next_weekday(day, cctz::weekday::monday);
  return field == Field::kMonth ? cctz::civil_day(cctz::civil_month(day) + 1) : day + 1;
}

std::array<std::string, 3> labels_of(cctz::civil_day day) {
  // An ISO week belongs to the year of its Thursday.
  const cctz::civil_day thursday = first_day_after(day, Field::kWeek) - 4;
  return {fmt::format("{}-{:02}-{:02}", day.year(), day.month(), day.day()),
          fmt::format("{}-W{:02}", thursday.year(), (cctz::get_yearday(thursday) + 6) / 7),
          fmt::format("{}-{:02}", day.year(), day.month())};
}

}  // namespace

Periods::Periods(Interval window, std::span<const Field> fields, const settings::Zone& zone, const PriceList& prices,
                 std::span<const Seconds> more_cuts)
    : window_(window) {
  std::set<Seconds> cuts{window.to};
  cuts.insert(more_cuts.begin(), more_cuts.end());
  for (const Price& price : prices.prices) cuts.insert(price.from);
  for (const Field field : fields) {
    if (!is_calendar(field)) continue;
    for (cctz::civil_day day(zone.local(window.from)); zone.start_of(day) < window.to;
         day = first_day_after(day, field)) {
      cuts.insert(zone.start_of(day));
    }
  }
  Seconds from = window.from;
  for (const Seconds cut : cuts) {
    if (cut <= from || cut > window.to) continue;
    periods_.push_back({from, cut});
    labels_.push_back(labels_of(cctz::civil_day(zone.local(from))));
    from = cut;
  }
}

std::span<const Interval> Periods::touching(Interval time) const {
  if (time.empty()) return {};
  const auto first = std::ranges::upper_bound(periods_, time.from, {}, &Interval::to);
  return {first, std::ranges::lower_bound(first, periods_.end(), time.to, {}, &Interval::from)};
}

std::string_view Periods::label(const Interval& period, Field field) const {
  return labels_[&period - periods_.data()][static_cast<std::size_t>(field) - static_cast<std::size_t>(Field::kDate)];
}

}  // namespace gauger::ledger
