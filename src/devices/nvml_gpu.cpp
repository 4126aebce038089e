#include "devices/nvml_gpu.h"

#include <unistd.h>

#include "devices/nvml_processes.h"

namespace gauger::devices::nvml {
namespace {

std::optional<double> read_temperature(Visit& visit, Device gpu) {
  Temperature newer{};
  const int code = visit.api().temperature_v(gpu, &newer);
  if (visit.ok(code)) return newer.temperature;
  unsigned older = 0;
  if (is_unavailable(code) && visit.ok(visit.api().temperature(gpu, kGpuSensor, &older))) return older;
  return std::nullopt;
}

std::optional<bool> read_throttling(Visit& visit, Device gpu) {
  unsigned long long reasons = 0;
  int code = visit.api().event_reasons(gpu, &reasons);
  if (is_unavailable(code)) code = visit.api().throttle_reasons(gpu, &reasons);
  return visit.ok(code) ? std::optional((reasons & kThrottlingReasons) != 0) : std::nullopt;
}

void use_host_memory(DeviceSample& sample) {
  sample.readings.memory_total_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  sample.readings.memory_used_bytes.reset();
  if (!sample.processes) return;
  std::uint64_t used = 0;
  for (const auto& process : *sample.processes) {
    if (!process.memory_bytes) return;
    used += *process.memory_bytes;
  }
  sample.readings.memory_used_bytes = used;
}

}  // namespace

Gpu::Gpu(std::shared_ptr<Context> context, int index)
    : context_(std::move(context)), index_(index), info_(unidentified("nvidia", index)) {}

void Gpu::retire() {
  const std::lock_guard lock(context_->mutex);
  if (identified_) context_->probed_uuids.erase(info_.uuid);
  gone_ = true;
}

// Whether the handle leads to our GPU now.
bool Gpu::locate(Visit& visit) {
  const Api& api = visit.api();
  int code = kSuccess;
  if (!identified_) code = api.handle_by_index(index_, &handle_);
  char buffer[kTextSize]{};
  if (code == kSuccess) code = api.uuid(handle_, buffer, kTextSize);
  refused_ = code == kNoPermission && !identified_;
  if (refused_) next_lookup_ = visit.now().uptime + kRetryPause;

  if (code == kInvalidArgument || (code == kSuccess && identified_ && text_in(buffer) != info_.uuid)) {
    retire();
    return false;
  }
  // A GPU whose UUID alone is unreadable still has its other readings.
  if (!visit.ok(code)) return identified_ && !visit.lost();
  if (!identified_) {
    info_.uuid = text_in(buffer);
    const std::lock_guard lock(context_->mutex);
    identified_ = context_->probed_uuids.insert(info_.uuid).second;
    gone_ = !identified_;
  }
  return identified_;
}

// Asks for what is still unknown of the GPU.
void Gpu::describe(Visit& visit) {
  const Api& api = visit.api();
  if (info_.model.empty()) info_.model = visit.text(api.name, handle_).value_or("");
  if (!info_.minor) info_.minor = visit.get(api.minor_number, handle_);
  if (info_.pci_bus_id.empty()) info_.pci_bus_id = text_in(visit.get(api.pci_info, handle_).value_or(PciInfo{}).bus_id);
  const bool whole = !info_.model.empty() && info_.minor && !info_.pci_bus_id.empty();
  next_description_ = whole ? Duration::max() : visit.now().uptime + kRetryPause;
}

DeviceSample Gpu::measure(Visit& visit) {
  const Api& api = visit.api();
  DeviceSample sample;
  Readings& readings = sample.readings;
  const int memory_code = visit.read_memory(handle_, readings);
  if (const auto milliwatts = visit.get(api.power, handle_)) readings.power_watts = *milliwatts / 1000.0;
  readings.energy_millijoules = visit.get(api.energy, handle_);
  readings.temperature_celsius = read_temperature(visit, handle_);
  readings.throttled = read_throttling(visit, handle_);
  if (partition_.enabled()) {
    sample.processes.emplace();
  } else {
    const auto rates = visit.get(api.utilization, handle_);
    if (rates) readings.utilization_ratio = ratio_of_percent(rates->gpu);
    sample.processes = processes_of_gpu(visit, handle_);
    // Some drivers answer for a GB10, with the host's own use. A call that fails says nothing either way.
    if (memory_code == kNotSupported || memory_code == kSuccess) {
      info_.unified_memory = memory_code == kNotSupported || info_.model.ends_with("GB10");
    }
  }
  if (readings != Readings{}) readings.health = Health::kHealthy;
  if (info_.unified_memory) use_host_memory(sample);
  sample.info = info_;
  return sample;
}

std::vector<DeviceSample> Gpu::read(const Moment& now, const Introduce& introduce) {
  if (gone_ || now.uptime < next_lookup_) return {};
  Visit visit(context_->api, context_->errors, now);
  if (!locate(visit)) {
    // An unknown GPU is listed only if it has failed. A passing error would leave a device in the books that never was.
    if (gone_ || (!identified_ && visit.complaint() != Health::kFailure)) return {};
    return without_readings(info_, partition_.last_seen(), visit.complaint());
  }
  if (now.uptime >= next_description_) {
    introduce(info_);
    describe(visit);
    introduce(info_);
  }
  if (const auto index = visit.get(visit.api().index, handle_)) index_ = info_.index = static_cast<int>(*index);

  auto samples = partition_.read(visit, handle_, info_);
  samples.insert(samples.begin(), measure(visit));
  if (visit.lost()) return without_readings(info_, partition_.last_seen(), Health::kFailure);
  const Health health = std::max(samples.front().readings.health, visit.complaint());
  for (auto& sample : samples) sample.readings.health = health;
  return samples;
}

}  // namespace gauger::devices::nvml
