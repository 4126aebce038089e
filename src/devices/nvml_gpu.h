#pragma once

#include <mutex>
#include <set>

#include "devices/nvml_mig.h"

namespace gauger::devices::nvml {

// What the driver and its probes share, for as long as any of them lives.
struct Context {
  explicit Context(const Library& library) : api{library} {}

  const Api api;
  ErrorCount errors{0};
  std::mutex mutex;
  // Indexes shift when a GPU comes or goes, so a new probe may find a GPU that already has one.
  std::set<std::string> probed_uuids;
};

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

 private:
  bool locate(Visit& visit);
  void describe(Visit& visit);
  void retire();
  DeviceSample measure(Visit& visit);

  std::shared_ptr<Context> context_;
  std::atomic<int> index_;
  std::atomic<bool> gone_{false};
  std::atomic<bool> refused_{false};
  Duration next_lookup_ = Duration::min();
  Device handle_ = nullptr;
  bool identified_ = false;
  Duration next_description_ = Duration::min();
  DeviceInfo info_;
  Partition partition_;
};

}  // namespace gauger::devices::nvml
