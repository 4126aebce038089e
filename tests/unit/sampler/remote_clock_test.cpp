#include "sampler/remote_clock.h"

#include <gtest/gtest.h>

#include <random>

namespace gauger::sampler {
namespace {

TEST(RemoteClock, FollowsADriftingClockThroughLateArrivalsForADay) {
  for (const double drift : {-100e-6, 0.0, 100e-6}) {
    std::mt19937 random(7);
    std::exponential_distribution<double> delay(1 / 0.005);
    const auto theirs = [&](double ours) { return 5e6 + ours * (1 + drift); };
    RemoteClock clock;
    // The first row is slow, and a probe is not.
    clock.observe(theirs(0), 0.8);
    clock.observe(theirs(0.9), 0.901);
    double before = clock.place(theirs(0));
    EXPECT_NEAR(before, 0, 0.002);

    double worst_place = 0;
    double worst_length = 0;
    for (int second = 1; second < 86'400; ++second) {
      const int stalled = second % 1000 >= 990 ? 1000 - second % 1000 : 0;
      clock.observe(theirs(second), second + stalled + delay(random));
      const double placed = clock.place(theirs(second));
      worst_place = std::max(worst_place, std::abs(placed - second));
      worst_length = std::max(worst_length, std::abs(placed - before - 1));
      before = placed;
    }
    EXPECT_LT(worst_place, 0.015);
    EXPECT_LT(worst_length, 0.0012);
  }
}

}  // namespace
}  // namespace gauger::sampler
