#include "sim/scenario/meters.h"

namespace gauger::sim {
namespace {

bool strikes(const Fault& fault, Fault::Kind kind, const Scene& scene, const Device& device) {
  return fault.kind == kind && scene.aims_at(fault, device.vendor, &device, fault.call);
}

double nanoseconds_under(Fault::Kind kind, Duration since, const Scene& now, const Device& device) {
  Duration sum{};
  for (const Fault& fault : now.scenario->faults) {
    if (strikes(fault, kind, now, device)) sum += fault.window.total_by(now.time) - fault.window.total_by(since);
  }
  return std::chrono::duration<double, std::nano>(std::min(sum, now.time - since)).count();
}

double rise_of(Meters::Kind kind, Duration since, const Scene& now, const Device& device) {
  const auto milliseconds = static_cast<double>((now.time - since).count());
  switch (kind) {
    case Meters::kMillijoules:
      return mean_since(since, now, [&](const Scene& then) { return then.watts(device); }) * milliseconds;
    case Meters::kNvlinkBytes:
      return mean_since(since, now, [&](const Scene& then) { return then.nvlink_bytes_per_second(device); }) *
             milliseconds / 1000;
    case Meters::kThrottledNanoseconds:
      return nanoseconds_under(Fault::Kind::kThrottled, since, now, device);
    default:
      return nanoseconds_under(Fault::Kind::kPowerCapped, since, now, device);
  }
}

}  // namespace

void Meters::Panel::restart(Duration time) {
  if (restarted_at >= time) return;
  restarted_at = time;
  meters.fill({.read_at = time});
}

Meters::Panel& Meters::panel_of(const Scene& now, const Device& device) {
  Panel& panel = panels_[device.uuid];
  for (const Fault& fault : now.scenario->faults) {
    if (!strikes(fault, Fault::Kind::kEnergyReset, now, device)) continue;
    if (const auto reset = fault.window.latest(now.time)) panel.restart(reset->from);
  }
  return panel;
}

double Meters::read(Kind kind, const Scene& now, const Device& device) {
  const std::lock_guard lock(mutex_);
  Meter& meter = panel_of(now, device).meters[kind];
  if (now.time > meter.read_at) meter = {now.time, meter.total + rise_of(kind, meter.read_at, now, device)};
  return meter.total;
}

std::optional<Duration> Meters::restarted_at(const Scene& now, const Device& device) {
  const std::lock_guard lock(mutex_);
  return panel_of(now, device).restarted_at;
}

void Meters::restart(const Device& device, Duration time) {
  const std::lock_guard lock(mutex_);
  panels_[device.uuid].restart(time);
}

}  // namespace gauger::sim
