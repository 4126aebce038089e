#pragma once

#include <functional>
#include <span>

#include "profile/samples.h"

namespace gauger::profile {

struct Tick {
  double monotonic = 0;
  // A span begins or ends here, so nothing may be put off to a later tick.
  bool is_mark = false;
  // What the watched process last said that the children it has waited for have used. It said so before this tick.
  std::chrono::microseconds reaped_cpu{};
};

// Says what the figures lack. It is called from the ticks' thread, or while a collector is being made.
using Notify = std::function<void(const std::string&)>;

// One source of columns. It is called from the ticks' thread and may not wait, so what can hang has a thread of its
// own.
class Collector {
 public:
  virtual ~Collector() = default;
  // Appends its columns, and fills in what else it knows. Called once.
  virtual void describe(Description& description) = 0;
  // `values` has one for each of its columns, all unknown.
  virtual void read(const Tick& tick, std::span<double> values) = 0;
};

}  // namespace gauger::profile
