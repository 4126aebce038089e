#pragma once

#include "devices/nvml_background.h"
#include "devices/nvml_mig.h"
#include "devices/nvml_telemetry.h"

namespace gauger::devices::nvml {

// Finds the GPU at an index, and then follows that GPU by its handle.
class Gpu final : public Probe {
 public:
  Gpu(std::shared_ptr<Context> context, int index);

  DeviceInfo placeholder() const override { return unidentified("nvidia", index_); }
  std::vector<DeviceSample> read(const Moment& now, const Introduce& introduce) override;

  // These are called from any thread.
  int index() const { return index_; }
  bool gone() const { return gone_; }
  bool refused() const override { return refused_; }
  bool fails_to_identify() const override { return fails_to_identify_; }

 private:
  bool locate(Visit& visit);
  void describe(Visit& visit);
  void retire();
  void start_afresh();
  DeviceSample measure(Visit& visit);
  void add_background(DeviceSample& sample, const Moment& now);
  std::vector<DeviceSample> unreadable(const Visit& visit);

  std::shared_ptr<Context> context_;
  std::atomic<int> index_;
  std::atomic<bool> gone_{false};
  std::atomic<bool> refused_{false};
  std::atomic<bool> fails_to_identify_{false};
  Duration next_lookup_ = Duration::min();
  Device handle_ = nullptr;
  bool identified_ = false;
  Duration next_description_ = Duration::min();
  DeviceInfo info_;
  Partition partition_;
  Refusals refusals_;
  Gauges gauges_;
  // From when it has first been read.
  std::optional<Background> background_;
  bool was_away_ = false;
  bool needed_reset_ = false;
  bool warm_ = false;
};

}  // namespace gauger::devices::nvml
