#pragma once

#include <cstdint>
#include <vector>

namespace gauger {

__extension__ using Int128 = __int128;

// Millionths of a device. An import's count of devices is a Share above kWhole.
using Share = std::int64_t;
inline constexpr Share kWhole = 1'000'000;

constexpr double share_to_ratio(Share share) { return static_cast<double>(share) / kWhole; }

// amount x part / whole, rounded down; nothing if there is no whole.
constexpr Int128 prorate(Int128 amount, Int128 part, Int128 whole) { return whole == 0 ? 0 : amount * part / whole; }

// Parts in proportion to `weights` that add up to exactly `total`, unless every weight is 0.
std::vector<Share> apportion(Share total, const std::vector<Share>& weights);

}  // namespace gauger
