#pragma once

#include <algorithm>
#include <cmath>

#include "profile/samples.h"

namespace gauger::profile {

// A user's counter at a row's time, from readings that have times of their own.
class TimedCounter {
 public:
  void add(double time, double value) {
    is_current_ = is_known(value);
    if (!is_current_) return;
    if (time > time_) {
      earlier_rate_ = rate_;
      rate_ = (value - value_) / (time - time_);
    }
    time_ = time;
    value_ = value;
  }

  // It never falls. Without a rate yet, a reading that is over `grace` seconds old says nothing of `time`.
  double at(double time, double grace) {
    const double age = time - time_;
    // The lower one, as a burst that was carried on could never be taken back.
    const double rate = std::fmin(rate_, earlier_rate_);
    if (!is_current_ || (!is_known(rate) && age > grace)) return kUnknown;
    given_ = std::max(given_, value_ + (is_known(rate) ? rate * age : 0));
    return given_;
  }

 private:
  bool is_current_ = false;
  double time_ = kUnknown;
  double value_ = kUnknown;
  double rate_ = kUnknown;
  double earlier_rate_ = kUnknown;
  double given_ = 0;
};

}  // namespace gauger::profile
