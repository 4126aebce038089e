#include "model/amounts.h"

#include <gtest/gtest.h>

#include <random>

#include "model/report.h"

namespace gauger {
namespace {

std::int64_t up_to(std::mt19937_64& random, Int128 most) {
  return std::uniform_int_distribution<std::int64_t>(0, static_cast<std::int64_t>(most))(random);
}

Amounts any_bucket(std::mt19937_64& random, Share share, Seconds length) {
  const DeviceTime measured = share * up_to(random, length);
  const DeviceTime busy = up_to(random, 2 * measured);
  return with_use({.allocated = share * length,
                   .metered = share * up_to(random, length),
                   .throttled = share * up_to(random, length),
                   .energy_millijoules = up_to(random, 700'000 * length)},
                  {measured, up_to(random, measured), busy, up_to(random, busy)});
}

void expect_sound(const Amounts& amounts) {
  for (const auto& column : kAmountColumns) EXPECT_GE(amounts.*column.member, 0) << column.name;
  EXPECT_GE(amounts.unmeasured(), 0);
  EXPECT_LE(amounts.estimated, amounts.used);
  EXPECT_LE(amounts.metered, amounts.allocated);
}

TEST(Amounts, AdjacentPartsAreSoundAndAddUpToTheWhole) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Share share = 1 + up_to(random, round % 2 == 0 ? kWhole - 1 : 3);
    const Interval time{1000, 1001 + up_to(random, kHour)};
    const Amounts whole = any_bucket(random, share, time.length());
    Amounts sum;
    for (Seconds from = 990; from < time.to;) {
      const Interval window{from, from + 1 + up_to(random, 900)};
      const Amounts part = part_within(whole, time, window);
      ASSERT_EQ(part.allocated, share * time.within(window).length());
      expect_sound(part);
      sum += part;
      from = window.to;
    }
    ASSERT_EQ(sum, whole) << "round " << round;
  }
}

TEST(Amounts, UseBeyondTheShareIsBurst) {
  const Amounts over =
      with_use({.allocated = 100}, {.measured = 80, .without_process = 30, .busy = 200, .estimated = 50});
  EXPECT_EQ(over, (Amounts{.allocated = 100, .used = 80, .burst = 120, .estimated = 20}));
  EXPECT_EQ(over.unmeasured(), 20);
  EXPECT_EQ(with_use({.allocated = 100}, {.measured = 100, .without_process = 30, .busy = 25}),
            (Amounts{.allocated = 100, .used = 25, .no_process = 30, .underused = 45}));
}

TEST(Amounts, ASmallerShareKeepsAllUse) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 2000; ++round) {
    const Share share = 1 + up_to(random, kWhole - 1);
    const Share smaller = up_to(random, share);
    const Amounts bucket = any_bucket(random, share, 900);
    const Amounts narrowed = at_smaller_share(bucket, share, smaller);
    ASSERT_EQ(narrowed.allocated, smaller * 900);
    ASSERT_EQ(narrowed.used + narrowed.burst, bucket.used + bucket.burst);
    expect_sound(narrowed);
  }
}

TEST(Share, ApportionsExactly) {
  EXPECT_EQ(apportion(kWhole, {1, 1, 1}), (std::vector<Share>{333'333, 333'333, 333'334}));
  EXPECT_EQ(apportion(kWhole, {kWhole, 0, 3 * kWhole}), (std::vector<Share>{250'000, 0, 750'000}));
  EXPECT_EQ(apportion(kWhole, {0, 0}), (std::vector<Share>{0, 0}));
}

TEST(Bill, UnknownIsNeverZero) {
  const Bill imported{.amounts = {.allocated = kWhole * kHour}};
  EXPECT_EQ(imported.cost(), std::nullopt);
  EXPECT_EQ(imported.energy_kwh(), std::nullopt);
  EXPECT_EQ(imported.utilization_ratio(), std::nullopt);

  constexpr DeviceTime kTwoHours = 2 * kWhole * kHour;
  Bill sum{.amounts = {.allocated = kTwoHours,
                       .used = kTwoHours / 4,
                       .underused = kTwoHours / 4 * 3,
                       .metered = kTwoHours,
                       .energy_millijoules = 1'800'000'000},
           .priced = kTwoHours,
           .charge = kTwoHours * 1'500'000};
  sum += imported;
  EXPECT_EQ(sum.cost(), 3.0);
  EXPECT_EQ(sum.price_per_hour(), 1.5);
  EXPECT_EQ(sum.energy_kwh(), 0.5);
  EXPECT_EQ(sum.utilization_ratio(), 0.25);
  EXPECT_EQ(sum.unpriced(), kWhole * kHour);
  EXPECT_EQ(sum.unmetered(), kWhole * kHour);
}

}  // namespace
}  // namespace gauger
