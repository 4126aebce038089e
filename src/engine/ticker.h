#pragma once

#include <functional>
#include <future>

#include "base/time.h"

namespace gauger::engine {

// Calls `tick` on a thread of its own, just after each multiple of the interval in wall time, until it is stopped.
class Ticker {
 public:
  Ticker(std::function<void()> tick, Duration interval, const Clock& clock);
  // Waits for a tick that is under way.
  ~Ticker();

  // Has it tick once more, and returns whether that was over within `patience`.
  bool stop(Duration patience);

 private:
  // Whether a last tick is wanted.
  std::promise<bool> stopping_;
  bool is_stopping_ = false;
  std::future<void> ticks_;
};

}  // namespace gauger::engine
