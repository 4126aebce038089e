#include "sampler/remote_clock.h"

#include <algorithm>

namespace gauger::sampler {
namespace {

// How far two crystals may run apart: an old finding is trusted that much less.
constexpr double kDrift = 200e-6;
constexpr double kSlew = 1e-3;

}  // namespace

void RemoteClock::observe(double theirs, double ours) {
  const double seen = ours - theirs;
  best_ = {best_ ? std::min(seen, best_->seconds + kDrift * (theirs - best_->as_of)) : seen, theirs};
}

double RemoteClock::place(double theirs) {
  double seconds = best_->seconds;
  if (applied_) {
    const double room = kSlew * (theirs - applied_->as_of);
    seconds = std::clamp(seconds, applied_->seconds - room, applied_->seconds + room);
  }
  applied_ = {seconds, theirs};
  return theirs + seconds;
}

}  // namespace gauger::sampler
