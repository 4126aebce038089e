#pragma once

#include <memory>

#include "sim/scenario/scenario.h"

namespace gauger::sim {

// One copy of a process, from its birth to its end.
struct Life {
  const Process* process;
  int pid;
  Duration born;
  // The job whose cgroup it is in, if any.
  std::string job;
  double load;
  std::uint64_t memory_bytes;
};

// A scenario at one moment. Wherever a slice is taken, null means the whole device.
struct Scene {
  std::shared_ptr<const Scenario> scenario;
  Instant start;
  Duration time;

  Instant wall() const { return start + time; }
  Scene at(Duration other) const { return {scenario, start, other}; }

  // Those that are there now.
  std::vector<const Device*> devices(Vendor vendor) const;
  const Device* device(std::string_view uuid) const;
  std::vector<const Slice*> slices(const Device& device) const;

  std::vector<Life> lives(const Device& device, const Slice* slice) const;
  // A made-up process that is alive now.
  std::optional<Life> life_of(int pid) const;

  double load(const Device& device, const Slice* slice) const;
  // Without what the driver reserves.
  std::uint64_t memory_used(const Device& device, const Slice* slice) const;
  double watts(const Device& device) const;
  double celsius(const Device& device) const;
  // `usual`, with what the device's counters say in its place.
  Telemetry with_counters(const Device& device, Telemetry usual) const;
  // Both ways together.
  double nvlink_bytes_per_second(const Device& device) const;

  // Whether `fault` applies, at any time, to `call`. `device` is null for a call that is about none.
  bool aims_at(const Fault& fault, Vendor vendor, const Device* device, std::string_view call) const;
  const Fault* fault(Fault::Kind kind, Vendor vendor, const Device* device, std::string_view call) const;
};

// The mean of `value(scene)` from `since` to the time of `end`, from a point in each minute, up to 256.
template <class Value>
double mean_since(Duration since, const Scene& end, Value value) {
  const Duration length = end.time - since;
  const auto points = std::clamp<std::int64_t>(length / std::chrono::minutes{1}, 1, 256);
  Scene scene = end;
  double sum = 0;
  for (std::int64_t i = 0; i < points; ++i) {
    scene.time = since + length * (2 * i + 1) / (2 * points);
    sum += value(scene);
  }
  return sum / static_cast<double>(points);
}

}  // namespace gauger::sim
