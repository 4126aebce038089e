#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/time.h"
#include "model/share.h"

namespace gauger {

// A Share times Seconds, so a microsecond of one device.
using DeviceTime = Int128;

inline double in_device_seconds(DeviceTime time) { return static_cast<double>(time) / kWhole; }
inline double in_device_hours(DeviceTime time) { return static_cast<double>(time) / (kWhole * kHour); }

// The columns of the books. They are integers, so sums are exact in any order.
struct Amounts {
  DeviceTime allocated = 0;
  DeviceTime used = 0;
  DeviceTime no_process = 0;
  DeviceTime underused = 0;
  // Use beyond the share, beside the books.
  DeviceTime burst = 0;
  // The part of `used` that was judged from memory.
  DeviceTime estimated = 0;
  // The parts of `allocated` with an energy reading, and with the clocks held down.
  DeviceTime metered = 0;
  DeviceTime throttled = 0;
  Int128 energy_millijoules = 0;
  // On one device. Adding keeps the larger, and subtracting leaves it alone.
  std::optional<std::int64_t> peak_memory_bytes;
  // Agents neither store nor ship it: a query moves it out of the other idle time. Nothing where gangs were not
  // tracked.
  std::optional<DeviceTime> gang_wait;

  DeviceTime idle() const { return gang_wait.value_or(0) + no_process + underused; }
  DeviceTime measured() const { return used + idle(); }
  DeviceTime unmeasured() const { return allocated - measured(); }
  // Also true of a difference that only moves idle time between its columns.
  bool is_nothing() const;

  Amounts& operator+=(const Amounts& other);
  Amounts& operator-=(const Amounts& other);
  bool operator==(const Amounts&) const = default;
};

struct AmountColumn {
  std::string_view name;
  Int128 Amounts::* member;
};

// Those that agents store and that add up, `allocated` first.
inline constexpr std::array<AmountColumn, 9> kAmountColumns{{{"allocated", &Amounts::allocated},
                                                             {"used", &Amounts::used},
                                                             {"no_process", &Amounts::no_process},
                                                             {"underused", &Amounts::underused},
                                                             {"burst", &Amounts::burst},
                                                             {"estimated", &Amounts::estimated},
                                                             {"metered", &Amounts::metered},
                                                             {"throttled", &Amounts::throttled},
                                                             {"energy_millijoules", &Amounts::energy_millijoules}}};

// What falls in `window` of `amounts`, which were booked over `time` at one share. The columns still add up to
// `allocated`, none is negative, and adjacent windows add up to the whole exactly.
Amounts part_within(const Amounts& amounts, Interval time, Interval window);

// What a holder did in one bucket, before its use is weighed against its share.
struct Use {
  // The part of the time held that had a reading, and of that, the part without a process.
  DeviceTime measured = 0;
  DeviceTime without_process = 0;
  // Utilisation times time, and the part of it that was judged from memory.
  DeviceTime busy = 0;
  DeviceTime estimated = 0;
};

// `amounts` with the columns of use set from `use`. Use counts up to the time measured, and the rest is burst.
Amounts with_use(Amounts amounts, const Use& use);

// What a bucket that was booked at `share` would have been at `smaller`.
Amounts at_smaller_share(const Amounts& amounts, Share share, Share smaller);

}  // namespace gauger
