#include "sim/scenario/stage.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/log.h"

namespace gauger::sim {

Stage::Stage(std::filesystem::path file, const Clock& clock)
    : file_(std::move(file)),
      clock_(&clock),
      version_(version_on_disk()),
      scene_{.scenario = std::make_shared<const Scenario>(read_scenario(file_))},
      looked_at_(clock.uptime()) {
  scene_.start = scene_.scenario->start.value_or(clock.now());
}

Stage::FileVersion Stage::version_on_disk() const {
  struct stat status{};
  if (::stat(file_.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void Stage::reload_if_replaced() {
  const FileVersion version = version_on_disk();
  if (version == version_ || version == FileVersion{}) return;
  version_ = version;
  try {
    scene_.scenario = std::make_shared<const Scenario>(read_scenario(file_));
  } catch (const Error& error) {
    log_line(std::string(error.what()) + "; the scenario stays as it was");
  }
}

Scene Stage::scene() {
  const std::lock_guard lock(mutex_);
  if (clock_ != nullptr) {
    scene_.time = std::max(clock_->now() - scene_.start, Duration::zero());
    // A tick makes hundreds of calls at one time of the clock, and one look at the file serves them all.
    const Duration now = clock_->uptime();
    if (std::exchange(looked_at_, now) != now) reload_if_replaced();
  }
  return scene_;
}

void Stage::stop() {
  const std::lock_guard lock(mutex_);
  clock_ = nullptr;
}

std::uint64_t Stage::millijoules(const Scene& now, const Device& device) {
  const std::lock_guard lock(mutex_);
  Meter& meter = meters_[device.uuid];
  for (const Fault& fault : now.scenario->faults) {
    if (fault.kind != Fault::Kind::kEnergyReset || !now.aims_at(fault, device.vendor, &device, fault.call)) continue;
    const auto reset = fault.window.latest(now.time);
    if (reset && reset->from > meter.read_at) meter = {.read_at = reset->from};
  }
  if (now.time > meter.read_at) {
    const double watts = mean_since(meter.read_at, now, [&](const Scene& then) { return then.watts(device); });
    meter.millijoules += watts * static_cast<double>((now.time - meter.read_at).count());
    meter.read_at = now.time;
  }
  return static_cast<std::uint64_t>(meter.millijoules);
}

}  // namespace gauger::sim
