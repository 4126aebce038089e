#pragma once

#include <vector>

#include "base/time.h"
#include "model/telemetry.h"

namespace gauger::health {

inline constexpr Duration kRiseWindow = std::chrono::seconds{60};

// What a counter has gained between the readings that reach into the window.
struct Rise {
  double amount = 0;
  // The part of it that falls in the window, had it come evenly between each two readings.
  double in_window = 0;
  // The window, or more where readings are far apart.
  Duration over = kRiseWindow;
  double total = 0;
};

// The recent history of one counter. A fall is a restart, and a missing reading changes nothing.
class Counter {
 public:
  void read(Figure reading, Duration uptime);

  // Nothing unless it has been read twice, and the last reading was there.
  std::optional<Rise> rise() const;
  // Between the last reading and the known one before it.
  bool rose() const { return change_ > 0; }
  bool fell() const { return change_ < 0; }
  // It has had a reading, and the last one was not there.
  bool is_missing() const { return missing_; }
  // At most one for each second of the window.
  std::size_t steps_kept() const { return steps_.size(); }

 private:
  struct Step {
    Duration from;
    Duration to;
    double amount;
  };

  Figure last_;
  Duration last_at_{};
  bool compared_ = false;
  bool missing_ = false;
  double change_ = 0;
  std::vector<Step> steps_;
};

// The figures of a device whose history the rules and the policies look at.
class Counters {
 public:
  void read(const Telemetry& telemetry, Duration uptime);
  const Counter& operator[](Figure Telemetry::* figure) const;

 private:
  static constexpr std::array kFollowed{&Telemetry::ecc_single_volatile,
                                        &Telemetry::ecc_double_volatile,
                                        &Telemetry::pcie_replays,
                                        &Telemetry::nvlink_flit_crc_errors,
                                        &Telemetry::nvlink_data_crc_errors,
                                        &Telemetry::nvlink_replay_errors,
                                        &Telemetry::nvlink_recovery_errors,
                                        &Telemetry::nvlink5_errors,
                                        &Telemetry::nvlink_recoveries_done,
                                        &Telemetry::nvlink_recoveries_failed,
                                        &Telemetry::nvlink_effective_bit_error_rate,
                                        &Telemetry::nvlink_symbol_bit_error_rate,
                                        &Telemetry::power_violation_nanoseconds,
                                        &Telemetry::thermal_violation_nanoseconds};

  std::array<Counter, kFollowed.size()> counters_;
};

}  // namespace gauger::health
