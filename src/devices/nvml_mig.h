#pragma once

#include "devices/nvml_gpm.h"

namespace gauger::devices::nvml {

// The MIG slices of one GPU, which may change between any two calls.
class Partition {
 public:
  // One sample for each slice. If the driver fails to list them, those last seen stay, without readings.
  std::vector<DeviceSample> read(Visit& visit, Device gpu, const DeviceInfo& parent, bool has_gpm);

  bool enabled() const { return enabled_; }
  std::vector<DeviceInfo> last_seen() const;

 private:
  struct Slice {
    DeviceInfo info;
    Device handle = nullptr;
    // GPM sees a whole GPU instance, so it says nothing of one compute instance among several.
    bool fills_instance = false;
    ActivityMeter meter;
  };

  static std::optional<Slice> describe(Visit& visit, Device handle, DeviceInfo info, unsigned slots);
  static void measure_activity(Visit& visit, Device gpu, Slice& slice, DeviceSample& sample);
  bool refresh(Visit& visit, Device gpu, const DeviceInfo& parent);

  bool enabled_ = false;
  std::vector<Slice> slices_;
};

}  // namespace gauger::devices::nvml
