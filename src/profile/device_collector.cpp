#include "profile/device_collector.h"

#include <deque>
#include <mutex>

#include "base/sleep.h"
#include "devices/monitor.h"
#include "devices/worker.h"
#include "host/procfs.h"
#include "model/snapshot.h"
#include "profile/device_choice.h"
#include "profile/device_columns.h"
#include "profile/pace.h"

namespace gauger::profile {
namespace {

constexpr Duration kShortestDefault{100};
constexpr Duration kStartPatience{5000};
constexpr Duration kLongestPatience{1000};
// A shorter silence is no news on a busy node.
constexpr double kSilenceWorthANote = 2;
// The oldest are dropped if the ticks do not take them.
constexpr std::size_t kMostWaitingReadings = 65'536;

// What the devices' thread shares with the ticks, and may keep for longer.
class DeviceFeed {
 public:
  struct Entry {
    std::size_t device;
    DeviceReading reading;
  };

  DeviceFeed(std::unique_ptr<devices::Monitor> monitor, const std::vector<DeviceDescription>& devices)
      : monitor_(std::move(monitor)), read_at_(devices.size()) {
    for (const auto& device : devices) uuids_.push_back(device.uuid);
  }

  void run(double origin, Duration interval, const std::stop_token& stop) {
    Deadlines deadlines = ahead_of_ticks(origin, interval);
    while (sleep_until(steady_time(deadlines.next()), stop)) {
      deadlines.pass(monotonic_now());
      post(monitor_->sample(std::min(interval, kLongestPatience)));
    }
  }

  void post(const Sample& sample) {
    const double offset = monotonic_now() - in_seconds(system_clock().uptime());
    for (const auto family : families_of(std::span(sample.devices))) {
      const DeviceSample& whole = family.front();
      const auto device = static_cast<std::size_t>(std::ranges::find(uuids_, whole.info.uuid) - uuids_.begin());
      if (device == uuids_.size() || whole.read_at <= read_at_[device]) continue;
      read_at_[device] = whole.read_at;
      Entry entry{device, reading_of(family, in_seconds(*whole.read_at) + offset)};
      const std::lock_guard lock(mutex_);
      if (waiting_.size() == kMostWaitingReadings) waiting_.pop_front();
      waiting_.push_back(std::move(entry));
    }
  }

  // `entries` is empty.
  void take(std::deque<Entry>& entries) {
    const std::lock_guard lock(mutex_);
    entries.swap(waiting_);
  }

 private:
  std::unique_ptr<devices::Monitor> monitor_;
  std::vector<std::string> uuids_;
  std::vector<std::optional<Duration>> read_at_;
  std::mutex mutex_;
  std::deque<Entry> waiting_;
};

std::vector<DeviceDescription> descriptions_of(const Sample& sample) {
  std::vector<DeviceDescription> descriptions;
  for (const DeviceSample& device : sample.devices) {
    const DeviceInfo& info = device.info;
    if (info.is_slice()) continue;
    descriptions.push_back({info.uuid, info.index, info.vendor, info.model, device.readings.memory_total_bytes});
  }
  return descriptions;
}

std::string group_of_device(std::size_t device) { return "gpu" + std::to_string(device); }

class DeviceCollector final : public Collector {
 public:
  DeviceCollector(const Plan& plan, std::unique_ptr<devices::Monitor> monitor, const Sample& first,
                  const DeviceColumns::Membership& is_member, Notify notify)
      : interval_(plan.collector("gpu")->interval.value_or(std::max(plan.interval, kShortestDefault))),
        notify_(std::move(notify)),
        descriptions_(descriptions_of(first)),
        simulated_(first.simulated),
        columns_(descriptions_.size(), DeviceColumns(plan.levels, interval_, is_member)),
        is_noted_(descriptions_.size()),
        feed_(std::make_shared<DeviceFeed>(std::move(monitor), descriptions_)) {
    feed_->post(first);
  }
  ~DeviceCollector() override { stop_.request_stop(); }

  void describe(Description& description) override {
    description.devices = descriptions_;
    description.simulated = simulated_;
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].describe(group_of_device(i), description.columns);
  }

  void read(const Tick& tick, std::span<double> values) override {
    if (!is_known(origin_)) {
      origin_ = tick.monotonic;
      worker_.post([feed = feed_, origin = origin_, interval = interval_, stop = stop_.get_token()] {
        feed->run(origin, interval, stop);
      });
    }
    feed_->take(taken_);
    for (const auto& [device, reading] : taken_) columns_[device].add(reading);
    taken_.clear();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      values = columns_[i].write(tick.monotonic, values);
      note_silence(i, tick.monotonic - std::fmax(columns_[i].read_at(), origin_));
    }
  }

 private:
  void note_silence(std::size_t device, double seconds) {
    if (is_noted_[device] || seconds <= std::max(lifetime_of_reading(interval_), kSilenceWorthANote)) return;
    is_noted_[device] = true;
    notify_("the driver has stopped answering for " + group_of_device(device) +
            ", whose figures are unknown meanwhile");
  }

  Duration interval_;
  Notify notify_;
  std::vector<DeviceDescription> descriptions_;
  bool simulated_;
  std::vector<DeviceColumns> columns_;
  std::vector<bool> is_noted_;
  std::shared_ptr<DeviceFeed> feed_;
  std::deque<DeviceFeed::Entry> taken_;
  double origin_ = kUnknown;
  std::stop_source stop_;
  devices::Worker worker_;
};

}  // namespace

std::unique_ptr<Collector> open_devices(const Plan& plan, const Census& census, std::string_view slurm_job,
                                        const Notify& notify) {
  auto monitor = std::make_unique<devices::Monitor>(
      devices::Libraries{.sys_root = plan.sys_root, .proc_root = plan.proc_root}, system_clock());
  Sample first = monitor->sample(kStartPatience);
  for (const CollectorStatus& driver : first.collectors) {
    if (driver.state == CollectorStatus::State::kFailing) {
      notify("devices of " + driver.name + " are missing: " + driver.detail);
    }
  }
  if (plan.sys_root == Plan{}.sys_root) drop_forbidden_cards(first.devices);
  keep_granted(first.devices, granted_by_slurm(slurm_job));
  if (first.devices.empty()) return nullptr;

  DeviceColumns::Membership is_member;
  if (host::shows_host_pids(plan.proc_root)) {
    is_member = [&census](int pid, Level level) { return census.is_member(pid, level); };
  } else if (plan.levels != std::vector{Level::kSystem}) {
    notify(
        "the drivers' PIDs are not those of this container, so the device figures are the whole device's, whoever uses "
        "it; run in the host's PID namespace to tell processes apart");
  }
  return std::make_unique<DeviceCollector>(plan, std::move(monitor), first, is_member, notify);
}

}  // namespace gauger::profile
