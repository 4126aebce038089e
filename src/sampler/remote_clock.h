#pragma once

#include <optional>

namespace gauger::sampler {

// Puts another node's monotonic clock on ours, from when its rows arrive. Wall clocks play no part. A row cannot arrive
// before it was taken, so the quickest one tells the clocks' difference to within its own journey.
class RemoteClock {
 public:
  // A row that was taken at `theirs` has arrived at `ours`.
  void observe(double theirs, double ours);
  // For times in order, after `observe`. Later findings stretch or shrink a length of time by a thousandth at most.
  double place(double theirs);

 private:
  struct Difference {
    double seconds;
    double as_of;
  };

  std::optional<Difference> best_;
  std::optional<Difference> applied_;
};

}  // namespace gauger::sampler
