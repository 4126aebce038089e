#pragma once

#include <cstddef>
#include <cstdint>

namespace gauger::imports {

// docs/importing.md states these.
inline constexpr std::size_t kLongestRow = 1 << 20;
inline constexpr std::size_t kMostColumns = 1024;
inline constexpr std::size_t kLongestName = 1024;
inline constexpr std::int64_t kMostDevices = 100'000;
inline constexpr std::size_t kMostDeviceTypes = 64;
// A longer run has a stand-in for a time, such as an end in 2099.
inline constexpr std::int64_t kLongestRunYears = 10;
// Lines that are not blank, among which the header must be.
inline constexpr std::size_t kOpeningLines = 32;
// Running rows with no duration, which wait in memory for the end of the input.
inline constexpr std::size_t kMostOpenRows = 250'000;

// docs/prometheus-history.md states these.
inline constexpr std::size_t kLongestPrometheusAnswer = std::size_t{64} << 20;
inline constexpr std::int64_t kMostScrapedBuckets = 30'000'000;
inline constexpr std::int64_t kLongestScrapedDays = 800;

}  // namespace gauger::imports
