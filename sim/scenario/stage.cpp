#include "sim/scenario/stage.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/log.h"

namespace gauger::sim {
namespace {

auto identity_of(const Fault& fault, const Scenario& scenario) {
  const std::string device = fault.device ? scenario.devices[*fault.device].uuid : "";
  return std::tuple(fault.kind, device, fault.code, fault.count, fault.instance, fault.window.from);
}

// The faults of one moment that `next` adds to `last`, and whose moment has passed.
std::vector<const Fault*> overdue_faults(const Scenario& last, const Scenario& next, Duration time) {
  std::multiset<decltype(identity_of({}, last))> known;
  for (const Fault& fault : last.faults) known.insert(identity_of(fault, last));
  std::vector<const Fault*> overdue;
  for (const Fault& fault : next.faults) {
    const bool momentary = fault.kind == Fault::Kind::kXid || fault.kind == Fault::Kind::kEnergyReset;
    if (!momentary || fault.window.period || fault.window.from > time) continue;
    if (!known.extract(identity_of(fault, next))) overdue.push_back(&fault);
  }
  return overdue;
}

}  // namespace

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
    const auto last = std::exchange(scene_.scenario, std::make_shared<const Scenario>(read_scenario(file_)));
    for (const Fault* fault : overdue_faults(*last, *scene_.scenario, played_until_)) happen_now(*fault);
  } catch (const Error& error) {
    log_line(std::string(error.what()) + "; the scenario stays as it was");
  }
}

void Stage::happen_now(const Fault& fault) {
  if (fault.kind == Fault::Kind::kXid) {
    for (const auto& each : xid_queues_) {
      if (const auto queue = each.lock()) queue->add(fault, scene_);
    }
    return;
  }
  for (const Device* device : scene_.devices(Vendor::kNvidia)) {
    if (scene_.aims_at(fault, Vendor::kNvidia, device, fault.call)) meters_.restart(*device, scene_.time);
  }
}

Scene Stage::scene() {
  const std::lock_guard lock(mutex_);
  if (clock_ != nullptr) {
    scene_.time = std::max(clock_->now() - scene_.start, Duration::zero());
    if (scene_.time > played_until_) {
      const Duration since = std::exchange(played_until_, scene_.time);
      if (!xid_queues_.empty()) {
        for (const Fault* fault : xids_since(since, scene_)) happen_now(*fault);
      }
    }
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
  return static_cast<std::uint64_t>(meters_.read(Meters::kMillijoules, now, device));
}

std::shared_ptr<XidQueue> Stage::new_xid_queue() {
  const std::lock_guard lock(mutex_);
  std::erase_if(xid_queues_, [](const auto& queue) { return queue.expired(); });
  auto queue = std::make_shared<XidQueue>();
  xid_queues_.push_back(queue);
  return queue;
}

}  // namespace gauger::sim
