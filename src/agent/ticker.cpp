#include "agent/ticker.h"

#include <utility>

#include "base/log.h"

namespace gauger::agent {

Ticker::Ticker(std::function<void()> tick, Duration interval, const Clock& clock) {
  ticks_ =
      std::async(std::launch::async, [tick = std::move(tick), interval, &clock, stopping = stopping_.get_future()] {
        for (bool is_last = false; !is_last;) {
          is_last =
              stopping.wait_for(interval - clock.now().time_since_epoch() % interval) == std::future_status::ready;
          try {
            tick();
          } catch (const std::exception& error) {
            log_line(std::string("a tick failed: ") + error.what());
          }
        }
      });
}

Ticker::~Ticker() { stop(Duration::zero()); }

bool Ticker::stop(Duration patience) {
  if (!std::exchange(is_stopping_, true)) stopping_.set_value();
  return ticks_.wait_for(patience) == std::future_status::ready;
}

}  // namespace gauger::agent
