#include "devices/monitor.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/text.h"
#include "devices/kernel_log.h"
#include "devices/vendors.h"
#include "devices/worker.h"
#include "devices/xid_merger.h"

namespace gauger::devices {
namespace {

// A job that a worker has been given and has not finished.
struct Request {
  std::uint64_t round;
  Duration asked_at;
};

struct Station {
  std::shared_ptr<Probe> probe;
  // Null if it uses its vendor's.
  std::unique_ptr<Worker> worker;
  std::optional<Request> request;
  bool hung_last_time = false;
  DeviceInfo placeholder;
  // The device and its slices.
  std::vector<DeviceSample> newest;

  int index() const { return newest.empty() ? placeholder.index : newest.front().info.index; }
};

struct Collector {
  Vendor vendor;
  std::unique_ptr<Worker> worker = std::make_unique<Worker>();
  // Null until it has opened.
  std::shared_ptr<Driver> driver;
  std::optional<Request> request;
  Duration next_survey = Duration::min();
  CollectorStatus status{vendor.name, CollectorStatus::State::kFailing, "the driver has not answered yet"};
  std::vector<std::shared_ptr<Station>> stations;
};

bool is_overdue(const std::optional<Request>& request, Duration now) {
  return request && now - request->asked_at >= kOverdue;
}

// That is no answer, so the device's age grows until it is silent.
bool has_only_errors(const std::vector<DeviceSample>& samples) {
  return !samples.empty() && samples.front().symptoms.power_unreadable && samples.front().readings == Readings{};
}

CollectorStatus status_of(const Collector& collector, Duration now) {
  CollectorStatus status = collector.status;
  if (collector.driver) status.errors = collector.driver->errors();
  const auto hidden =
      std::ranges::count_if(collector.stations, [](const auto& each) { return each->probe->refused(); });
  if (hidden > 0 && status.state == CollectorStatus::State::kWorking) {
    status.detail += ", which hides " + count_of(hidden, "device") + " from this user";
  }
  std::vector<std::string> silent;
  std::vector<std::string> unheard;
  for (const auto& station : collector.stations) {
    if (is_overdue(station->request, now)) silent.push_back(std::to_string(station->index()));
    const bool is_awaited = station->request || station->probe->fails_to_identify();
    if (is_awaited && station->newest.empty() && !station->probe->refused()) {
      unheard.push_back(std::to_string(station->index()));
    }
  }
  if (!unheard.empty()) {
    status.state = CollectorStatus::State::kFailing;
    status.detail = "device " + join(unheard, ", ") + " has not answered yet, and is not listed";
  }
  if (silent.empty() && !is_overdue(collector.request, now)) return status;
  status.state = CollectorStatus::State::kFailing;
  const bool some_devices = collector.vendor.thread_safe && !silent.empty();
  status.detail = "a call to the driver has hung" + (some_devices ? " on device " + join(silent, ", ") : "") +
                  "; see the kernel's log, and reset the device or restart the machine";
  return status;
}

}  // namespace

// Jobs share it, so it lives as long as the last stuck one. No driver is called under `mutex`.
struct Monitor::State : std::enable_shared_from_this<State> {
  std::mutex mutex;
  std::condition_variable answered;
  // Null once the Monitor has gone.
  const Clock* clock = nullptr;
  std::vector<Collector> collectors;
  std::uint64_t round = 0;
  // Requests of this round that are not finished.
  int awaited = 0;

  Request begin() {
    ++awaited;
    return {round, clock->uptime()};
  }

  void finish(std::optional<Request>& request) {
    if (request->round == round && --awaited == 0) answered.notify_all();
    request.reset();
  }

  void ask_for_survey(Collector& collector) {
    if (collector.request || clock->uptime() < collector.next_survey) return;
    collector.request = begin();
    collector.worker->post(
        [self = shared_from_this(), &collector, driver = collector.driver] { self->survey(collector, driver); });
  }

  void ask_for_readings(Collector& collector, const std::shared_ptr<Station>& station) {
    if (station->request) return;
    station->request = begin();
    const Moment now{clock->now(), clock->uptime(), station->hung_last_time};
    (station->worker ? station->worker : collector.worker)->post([self = shared_from_this(), station, now] {
      self->read(*station, now);
    });
  }

  void survey(Collector& collector, std::shared_ptr<Driver> driver) {
    Survey found;
    if (!driver) {
      driver = collector.vendor.open(found);
      const std::lock_guard lock(mutex);
      if (clock == nullptr) return;
      collector.driver = driver;
    }
    if (driver) found = driver->survey();

    const std::lock_guard lock(mutex);
    if (clock == nullptr) return;
    collector.status.state = found.state;
    collector.status.detail = std::move(found.detail);
    if (found.state != CollectorStatus::State::kWorking) collector.next_survey = clock->uptime() + kRetryPause;
    staff(collector, found.probes);
    finish(collector.request);
  }

  // Gives each probe a station. A new one is read within the same round.
  void staff(Collector& collector, const std::vector<std::shared_ptr<Probe>>& probes) {
    std::erase_if(collector.stations, [&](const auto& station) {
      return !station->request && std::ranges::find(probes, station->probe) == probes.end();
    });
    for (const auto& probe : probes) {
      if (std::ranges::count(collector.stations, probe, &Station::probe) > 0) continue;
      auto& station = collector.stations.emplace_back(std::make_shared<Station>());
      station->probe = probe;
      station->placeholder = probe->placeholder();
      if (collector.vendor.thread_safe) station->worker = std::make_unique<Worker>();
      ask_for_readings(collector, station);
    }
  }

  void read(Station& station, const Moment& now) {
    auto samples = station.probe->read(now, [&](const DeviceInfo& info) {
      const std::lock_guard lock(mutex);
      if (station.newest.empty() || !station.newest.front().read_at) station.newest = {{.info = info}};
    });
    const std::lock_guard lock(mutex);
    if (clock == nullptr) return;
    // What was read before a long hang must not pass for new.
    const Duration answered_at = clock->uptime();
    station.hung_last_time = is_overdue(station.request, answered_at);
    std::optional<Duration> read_at = station.hung_last_time ? now.uptime : answered_at;
    if (has_only_errors(samples)) read_at = station.newest.empty() ? std::nullopt : station.newest.front().read_at;
    for (auto& sample : samples) sample.read_at = read_at;
    station.newest = std::move(samples);
    finish(station.request);
  }

  Sample gather(std::vector<HeardXid>& heard) {
    Sample sample;
    const Duration now = clock->uptime();
    for (auto& collector : collectors) {
      std::ranges::stable_sort(collector.stations, {}, [](const auto& station) { return station->index(); });
      for (const auto& station : collector.stations) {
        sample.devices.insert(sample.devices.end(), station->newest.begin(), station->newest.end());
        if (station->newest.empty() && is_overdue(station->request, now)) {
          sample.devices.push_back({.info = station->placeholder});
        }
      }
      sample.collectors.push_back(status_of(collector, now));
      sample.simulated = sample.simulated || (collector.driver && collector.driver->simulated());
      if (collector.driver) std::ranges::move(collector.driver->take_xids(), std::back_inserter(heard));
    }
    return sample;
  }
};

Monitor::Monitor(const Libraries& libraries, const Clock& clock)
    : state_(std::make_shared<State>()), xids_(std::make_unique<XidMerger>()) {
  if (!libraries.kernel_log.empty()) kernel_log_ = std::make_unique<KernelLog>(libraries.kernel_log);
  state_->clock = &clock;
  for (auto& vendor : vendors_in(libraries)) state_->collectors.push_back({.vendor = std::move(vendor)});
}

Monitor::~Monitor() {
  const std::lock_guard lock(state_->mutex);
  state_->clock = nullptr;
  for (auto& collector : state_->collectors) {
    collector.worker.reset();
    for (const auto& station : collector.stations) station->worker.reset();
    // These have threads too, which must not be kept by another device's stuck call.
    collector.stations.clear();
    collector.driver.reset();
  }
}

Sample Monitor::sample(Duration patience) {
  std::unique_lock lock(state_->mutex);
  ++state_->round;
  state_->awaited = 0;
  for (auto& collector : state_->collectors) {
    // On a shared thread, new requests would only queue behind the one that is stuck.
    const bool busy = collector.request ||
                      std::ranges::any_of(collector.stations, [](const auto& station) { return !!station->request; });
    if (busy && !collector.vendor.thread_safe) continue;
    state_->ask_for_survey(collector);
    for (const auto& station : collector.stations) state_->ask_for_readings(collector, station);
  }
  state_->answered.wait_for(lock, patience, [&] { return state_->awaited == 0; });
  std::vector<HeardXid> heard;
  Sample sample = state_->gather(heard);
  const Moment now{state_->clock->now(), state_->clock->uptime()};
  lock.unlock();

  // After the events: the driver logs an XID before it tells of it, so the fuller report is never the later one.
  if (kernel_log_) kernel_log_->add_to(sample, heard, now.uptime);
  sample.xids = xids_->merge(std::move(heard), now);
  return sample;
}

}  // namespace gauger::devices
