#pragma once

#include "devices/nvml_visit.h"

namespace gauger::devices::nvml {

// How busy the parts of a GPU or of one GPU instance are, from two samples of its performance counters (GPM).
class ActivityMeter {
 public:
  // Fills in the means since the previous call, so the first gives nothing.
  void read(Visit& visit, Device gpu, std::optional<int> instance, Telemetry& telemetry);
  bool awaits_second_look() const { return older_at_ && !compared_; }

 private:
  bool compare(Visit& visit, bool whole_gpu);

  std::shared_ptr<OpaqueGpmSample> older_, newer_;
  std::optional<Duration> older_at_;
  bool compared_ = false;
  std::vector<std::pair<Figure Telemetry::*, double>> means_;
};

}  // namespace gauger::devices::nvml
