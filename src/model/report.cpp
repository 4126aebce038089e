#include "model/report.h"

namespace gauger {
namespace {

constexpr double kMillijoulesPerKwh = 3.6e9;

std::optional<double> quotient(Int128 dividend, Int128 divisor) {
  if (divisor == 0) return std::nullopt;
  return static_cast<double>(static_cast<long double>(dividend) / static_cast<long double>(divisor));
}

}  // namespace

std::optional<double> Bill::cost() const {
  return priced == 0 && charge == 0 ? std::nullopt : quotient(charge, Int128{kMoneyUnit} * kWhole * kHour);
}

std::optional<double> Bill::gang_wait_cost() const {
  if (amounts.gang_wait == 0 && gang_wait_charge == 0 && cost()) return 0;
  return Bill{.priced = gang_wait_priced, .charge = gang_wait_charge}.cost();
}

std::optional<double> Bill::price_per_hour() const { return quotient(charge, priced * kMoneyUnit); }

std::optional<double> Bill::energy_kwh() const {
  if (amounts.metered == 0 && amounts.energy_millijoules == 0) return std::nullopt;
  return static_cast<double>(amounts.energy_millijoules) / kMillijoulesPerKwh;
}

std::optional<double> Bill::utilization_ratio() const { return quotient(amounts.used, amounts.measured()); }

Bill& Bill::operator+=(const Bill& other) {
  amounts += other.amounts;
  priced += other.priced;
  charge += other.charge;
  gang_wait_priced += other.gang_wait_priced;
  gang_wait_charge += other.gang_wait_charge;
  return *this;
}

double ReportRow::mean_share() const {
  return quotient(bill.amounts.allocated, Int128{item->held.length()} * kWhole).value_or(0);
}

std::optional<double> Report::amount_due() const {
  Bill due = total;
  for (const Adjustment& adjustment : adjustments) due += adjustment.row.bill;
  return due.cost();
}

void Report::keep_first(std::size_t count) {
  if (rows.size() <= count) return;
  rows_left_out += rows.size() - count;
  rows.resize(count);
}

}  // namespace gauger
