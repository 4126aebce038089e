#include "rig.h"

#include <thread>

namespace gauger::devices {
namespace {

constexpr auto kFile = "scenario.yaml";
// Only a test that has already failed waits this long.
constexpr Duration kForever = 60s;

template <class Value>
ByPid<Value> by_pid(const DeviceSample& device, std::optional<Value> ProcessReading::* member) {
  ByPid<Value> values;
  for (const auto& process : device.processes.value()) {
    EXPECT_TRUE(values.emplace(process.pid, process.*member).second) << process.pid << " is listed twice";
  }
  return values;
}

Libraries with_log(Libraries libraries, const std::filesystem::path& kernel_log) {
  libraries.kernel_log = kernel_log;
  return libraries;
}

}  // namespace

Rig::Rig(const std::string& scenario, const std::filesystem::path& kernel_log)
    : clock_(to_instant(1'767'225'600)),
      simulation_(scratch_.write(kFile, scenario), clock_),
      monitor_(with_log(simulation_.libraries(), kernel_log), clock_) {}

const Sample& Rig::take_sample(Duration patience) {
  sample_ = monitor_.sample(patience);
  xids_.insert(xids_.end(), sample_.xids.begin(), sample_.xids.end());
  return sample_;
}

const Sample& Rig::tick(Duration time) {
  clock_.advance(time - clock_.uptime());
  return take_sample(kForever);
}

void Rig::tick_until(Duration time, const std::function<bool()>& done) { sample_until(time, 20ms, done); }

void Rig::await(Duration time, const std::function<bool()>& done) { sample_until(time, kForever, done); }

void Rig::sample_until(Duration time, Duration patience, const std::function<bool()>& done) {
  clock_.advance(time - clock_.uptime());
  const auto deadline = std::chrono::steady_clock::now() + kForever;
  for (;;) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("the awaited sample never came");
    take_sample(patience);
    if (done()) return;
    // What is awaited may be another thread's work.
    std::this_thread::sleep_for(2ms);
  }
}

void Rig::warm_up() {
  tick(0s);
  await(1s, [&] {
    return std::ranges::all_of(sample_.devices,
                               [](const auto& each) { return each.read_at == 1s && !each.warming_up; });
  });
}

void Rig::replace_scenario(const std::string& scenario) const {
  std::filesystem::rename(scratch_.write("draft.yaml", scenario), scratch_.path() / kFile);
}

std::vector<std::string> Rig::uuids() const {
  std::vector<std::string> all;
  all.reserve(size());
  for (const auto& device : sample_.devices) all.push_back(device.info.uuid);
  return all;
}

ByPid<std::uint64_t> memory_by_pid(const DeviceSample& device) { return by_pid(device, &ProcessReading::memory_bytes); }

ByPid<double> utilization_by_pid(const DeviceSample& device) {
  return by_pid(device, &ProcessReading::utilization_ratio);
}

}  // namespace gauger::devices
