#pragma once

#include <functional>
#include <future>

#include "base/time.h"

namespace gauger::agent {

// Calls `tick` on a thread of its own, just after each multiple of the interval in wall time, and once more at the end.
class Ticker {
 public:
  Ticker(std::function<void()> tick, Duration interval, const Clock& clock);
  // Waits for the last tick, however long it takes.
  ~Ticker();

  // Returns whether the last tick was over within `patience`.
  bool stop(Duration patience);

 private:
  std::promise<void> stopping_;
  bool is_stopping_ = false;
  std::future<void> ticks_;
};

}  // namespace gauger::agent
