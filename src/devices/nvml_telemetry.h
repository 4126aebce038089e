#pragma once

#include "devices/nvml_gpm.h"

namespace gauger::devices::nvml {

// The telemetry of a physical GPU that is cheap enough for every tick.
class Gauges {
 public:
  void read(Visit& visit, Device gpu, Telemetry& telemetry);
  // It asks the driver seldom.
  bool has_gpm(Visit& visit, Device gpu);
  bool awaits_gpm() const { return activity_.awaits_second_look(); }
  bool awaits_second_look() const { return awaits_gpm() || (traffic_ && !traffic_compared_); }

 private:
  // What has crossed the NVLinks so far.
  struct Traffic {
    double bytes;
    // The driver's stamp is of the very moment, and the tick's says whether to look again.
    std::chrono::microseconds stamp;
    Duration tick;
  };

  void read_fields(Visit& visit, Device gpu, Telemetry& telemetry);
  void follow_traffic(const FieldValue& sent, const FieldValue& received, Duration now);

  bool has_gpm_ = false;
  Duration next_gpm_question_ = Duration::min();
  ActivityMeter activity_;
  std::optional<Traffic> traffic_;
  bool traffic_compared_ = false;
  Figure traffic_rate_;
};

}  // namespace gauger::devices::nvml
