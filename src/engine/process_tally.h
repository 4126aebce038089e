#pragma once

#include "model/process_summary.h"
#include "model/snapshot.h"

namespace gauger::engine {

// What a device or slice did through `seconds`, in the terms of its processes' figures. `physical` is the device
// itself or its parent, and `before`, which may be null, is that one at their start.
ProcessFigures figures_of(const Device& device, const Device& physical, const Device* before, Seconds seconds);

// Adds up the figures of a stay's stretches: energy and errors as sums, the rest as means over the time measured.
class ProcessTally {
 public:
  void add(const ProcessFigures& stretch, Seconds seconds);
  ProcessFigures figures() const;

 private:
  struct Sum {
    double amount = 0;
    // Negative until there is a reading.
    Seconds seconds = -1;
  };
  std::array<Sum, kProcessFigures.size()> sums_;
};

}  // namespace gauger::engine
