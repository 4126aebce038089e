#include "sim/scenario/timing.h"

namespace gauger::sim {

Occurrence Window::occurrence(std::int64_t number) const {
  const Duration shift = number * period.value_or(Duration::zero());
  Occurrence shifted{.number = number, .from = from + shift};
  if (until) {
    shifted.until = *until + shift;
  } else if (period) {
    shifted.until = shifted.from + *period;
  }
  return shifted;
}

std::optional<Occurrence> Window::latest(Duration time) const {
  if (time < from) return std::nullopt;
  return occurrence(period ? (time - from) / *period : 0);
}

std::optional<Occurrence> Window::at(Duration time) const {
  const auto last = latest(time);
  return last && !last->over_at(time) ? last : std::nullopt;
}

Duration Window::total_by(Duration time) const {
  const auto last = latest(time);
  if (!last) return {};
  const Duration end = last->until.value_or(time);
  return last->number * (end - last->from) + std::min(end, time) - last->from;
}

double Curve::at(Duration time) const {
  const auto next =
      std::ranges::upper_bound(steps, cycle ? time % *cycle : time, {}, &std::pair<Duration, double>::first);
  return next == steps.begin() ? 0 : std::prev(next)->second;
}

}  // namespace gauger::sim
