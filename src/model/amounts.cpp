#include "model/amounts.h"

namespace gauger {
namespace {

// The first `elapsed` of `length` seconds. Each column is cut from what the ones before it left, so each only grows
// with `elapsed`, and one that was 0 stays 0.
Amounts first_part(const Amounts& whole, Seconds elapsed, Seconds length) {
  Amounts part;
  part.allocated = prorate(whole.allocated, elapsed, length);
  const DeviceTime measured = part.allocated - prorate(whole.unmeasured(), part.allocated, whole.allocated);
  part.used = prorate(whole.used, measured, whole.measured());
  if (whole.gang_wait) part.gang_wait = prorate(*whole.gang_wait, measured - part.used, whole.idle());
  const DeviceTime idle = measured - part.used - part.gang_wait.value_or(0);
  part.no_process = prorate(whole.no_process, idle, whole.no_process + whole.underused);
  part.underused = idle - part.no_process;
  part.estimated = prorate(whole.estimated, part.used, whole.used);
  for (const auto member : {&Amounts::burst, &Amounts::metered, &Amounts::throttled, &Amounts::energy_millijoules}) {
    part.*member = prorate(whole.*member, elapsed, length);
  }
  return part;
}

}  // namespace

bool Amounts::is_nothing() const {
  return idle() == 0 && std::ranges::all_of(kAmountColumns, [&](const AmountColumn& column) {
           return column.member == &Amounts::no_process || column.member == &Amounts::underused ||
                  this->*column.member == 0;
         });
}

Amounts& Amounts::operator+=(const Amounts& other) {
  for (const auto& column : kAmountColumns) this->*column.member += other.*column.member;
  peak_memory_bytes = std::max(peak_memory_bytes, other.peak_memory_bytes);
  if (other.gang_wait) gang_wait = gang_wait.value_or(0) + *other.gang_wait;
  return *this;
}

Amounts& Amounts::operator-=(const Amounts& other) {
  for (const auto& column : kAmountColumns) this->*column.member -= other.*column.member;
  if (other.gang_wait) gang_wait = gang_wait.value_or(0) - *other.gang_wait;
  return *this;
}

Amounts part_within(const Amounts& amounts, Interval time, Interval window) {
  const Interval kept = time.within(window);
  if (kept.empty()) return {};
  if (kept == time) return amounts;
  Amounts part = first_part(amounts, kept.to - time.from, time.length());
  part -= first_part(amounts, kept.from - time.from, time.length());
  part.peak_memory_bytes = amounts.peak_memory_bytes;
  return part;
}

Amounts with_use(Amounts amounts, const Use& use) {
  amounts.used = std::min(use.busy, use.measured);
  amounts.burst = use.busy - amounts.used;
  amounts.estimated = prorate(use.estimated, amounts.used, use.busy);
  amounts.no_process = std::min(use.without_process, use.measured - amounts.used);
  amounts.underused = use.measured - amounts.used - amounts.no_process;
  return amounts;
}

Amounts at_smaller_share(const Amounts& amounts, Share share, Share smaller) {
  Amounts narrowed = amounts;
  for (const auto member :
       {&Amounts::allocated, &Amounts::metered, &Amounts::throttled, &Amounts::energy_millijoules}) {
    narrowed.*member = prorate(amounts.*member, smaller, share);
  }
  const DeviceTime busy = amounts.used + amounts.burst;
  return with_use(narrowed, {.measured = prorate(amounts.measured(), smaller, share),
                             .without_process = prorate(amounts.no_process, smaller, share),
                             .busy = busy,
                             .estimated = prorate(amounts.estimated, busy, amounts.used)});
}

}  // namespace gauger
