#pragma once

#include <chrono>
#include <stop_token>

namespace gauger {

// Both return false if `stop` is asked for first.
bool sleep_until(std::chrono::steady_clock::time_point time, const std::stop_token& stop);
inline bool sleep_for(std::chrono::nanoseconds length, const std::stop_token& stop) {
  return sleep_until(std::chrono::steady_clock::now() + length, stop);
}

}  // namespace gauger
