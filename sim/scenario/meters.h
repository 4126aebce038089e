#pragma once

#include <array>
#include <map>
#include <mutex>

#include "sim/scenario/scene.h"

namespace gauger::sim {

// What a driver adds up from the time it is loaded. A new scenario file changes only what is added after it. Called
// from any thread.
class Meters {
 public:
  enum Kind : std::size_t { kMillijoules, kNvlinkBytes, kThrottledNanoseconds, kPowerCappedNanoseconds, kKinds };

  double read(Kind kind, const Scene& now, const Device& device);
  // When the driver was last loaded again, if it ever was.
  std::optional<Duration> restarted_at(const Scene& now, const Device& device);
  // For a restart that no scenario has a time for.
  void restart(const Device& device, Duration time);

 private:
  struct Meter {
    Duration read_at{};
    double total = 0;
  };
  struct Panel {
    std::optional<Duration> restarted_at;
    std::array<Meter, kKinds> meters;

    void restart(Duration time);
  };

  Panel& panel_of(const Scene& now, const Device& device);

  std::mutex mutex_;
  std::map<std::string, Panel> panels_;
};

}  // namespace gauger::sim
