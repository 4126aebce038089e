#pragma once

#include "health/examiner.h"

namespace gauger::health {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

// A made-up node with one healthy GPU, and an Examiner that looks at it.
class Ward {
 public:
  explicit Ward(HealthRules rules = {}, PolicyLimits limits = {});

  // What the driver will give at the next tick.
  Device& gpu() { return devices.front(); }
  Telemetry& figures() { return gpu().telemetry; }
  Device& add_slice(int instance, Share fraction);
  void lose();
  void bring_back();
  // For the next tick. One with an age was logged before the engine started.
  XidReport& xid(int code, std::string text = "", std::optional<Duration> age = {});

  // Returns the incidents of the GPU, each like `xid 79 failure`.
  Lines tick(Duration step = 1s);
  Lines run(Duration length, Duration step = 1s);
  // A new Examiner, which recalls every event so far.
  void restart(HealthRules rules = {});

  const Device& seen() const { return snapshot.devices.front(); }
  // The events since the last call, each like `opened xid 79 failure`, `cleared lost` or `power 300`.
  Lines news();

  std::vector<Device> devices;
  Snapshot snapshot{.time = to_instant(1'800'000'000), .uptime = 48h};
  std::vector<Event> events;

 private:
  std::unique_ptr<Examiner> examiner_;
  std::vector<XidReport> xids_;
  std::size_t told_ = 0;
};

Tenant job(const std::string& user, const std::string& id, Share share = kWhole);
std::string line_of(const Event& event);
Lines users_of(const Event& event);

}  // namespace gauger::health
