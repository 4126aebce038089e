#include "engine/ticker.h"

#include <utility>

#include "base/log.h"

namespace gauger::engine {

Ticker::Ticker(std::function<void()> tick, Duration interval, const Clock& clock) {
  ticks_ = std::async(std::launch::async, [tick = std::move(tick), interval, &clock,
                                           stopping = stopping_.get_future().share()] {
    for (bool is_last = false; !is_last;) {
      is_last = stopping.wait_for(interval - clock.now().time_since_epoch() % interval) == std::future_status::ready;
      if (is_last && !stopping.get()) return;
      try {
        tick();
      } catch (const std::exception& error) {
        log_line(std::string("a tick failed: ") + error.what());
      }
    }
  });
}

Ticker::~Ticker() {
  if (!is_stopping_) stopping_.set_value(false);
}

bool Ticker::stop(Duration patience) {
  if (!std::exchange(is_stopping_, true)) stopping_.set_value(true);
  return ticks_.wait_for(patience) == std::future_status::ready;
}

}  // namespace gauger::engine
