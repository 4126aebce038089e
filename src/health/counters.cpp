#include "health/counters.h"

namespace gauger::health {

void Counter::read(Figure reading, Duration uptime) {
  compared_ = reading && last_;
  missing_ = !reading && last_;
  change_ = compared_ ? *reading - *last_ : 0;
  if (!reading) return;

  if (fell()) steps_.clear();
  if (rose()) {
    constexpr Duration kGrain = std::chrono::seconds{1};
    if (steps_.empty() || steps_.back().to / kGrain != uptime / kGrain) steps_.push_back({last_at_, uptime, 0});
    steps_.back().to = uptime;
    steps_.back().amount += change_;
  }
  std::erase_if(steps_, [&](const Step& step) { return step.to <= uptime - kRiseWindow; });
  last_ = reading;
  last_at_ = uptime;
}

std::optional<Rise> Counter::rise() const {
  if (!compared_) return std::nullopt;
  Rise rise{.total = *last_};
  const Duration start = last_at_ - kRiseWindow;
  for (const Step& step : steps_) {
    const double inside = step.from >= start ? 1 : in_seconds(step.to - start) / in_seconds(step.to - step.from);
    rise.amount += step.amount;
    rise.in_window += step.amount * inside;
    rise.over = std::max(rise.over, last_at_ - step.from);
  }
  return rise;
}

void Counters::read(const Telemetry& telemetry, Duration uptime) {
  for (std::size_t i = 0; i < kFollowed.size(); ++i) counters_[i].read(telemetry.*kFollowed[i], uptime);
}

const Counter& Counters::operator[](Figure Telemetry::* figure) const {
  return counters_.at(std::ranges::find(kFollowed, figure) - kFollowed.begin());
}

}  // namespace gauger::health
