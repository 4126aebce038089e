#pragma once

#include "profile/plugin_collector.h"
#include "profile/sampler.h"

namespace gauger::profile {

// All the collectors of a plan, side by side in a row.
class Collectors {
 public:
  enum class Occasion { kFirst, kTick, kMark, kLast };

  // Throws an Error if the plan cannot be followed.
  Collectors(const Plan& plan, const Plugins& plugins, const Notify& notify);
  // Waits a moment for the user's collectors to close, but not for one that is stuck.
  ~Collectors();

  const Description& description() const { return description_; }
  // Sets the row's times and values. `reaped_cpu` is as in `Tick`.
  void read(Occasion occasion, std::chrono::microseconds reaped_cpu, Row& row);

 private:
  struct Seat {
    std::unique_ptr<Collector> collector;
    std::size_t first_column;
    std::size_t column_count;
  };

  void seat(std::unique_ptr<Collector> collector);
  void ask_users(const Tick& tick, double patience, double patience_for_gauges);

  Description description_;
  std::vector<Seat> seats_;
  std::vector<PluginCollector*> users_;
};

}  // namespace gauger::profile
