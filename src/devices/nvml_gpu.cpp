#include "devices/nvml_gpu.h"

#include <unistd.h>

#include "base/text.h"
#include "devices/nvml_processes.h"
#include "devices/sysfs.h"

namespace gauger::devices::nvml {
namespace {

std::optional<double> read_temperature(Visit& visit, Device gpu) {
  Temperature newer{};
  const int code = visit.ask(visit.api().temperature_v, gpu, &newer);
  if (visit.ok(code)) return newer.temperature;
  return is_unavailable(code) ? visit.get(visit.api().temperature, gpu, kGpuSensor) : std::nullopt;
}

void read_clock_events(Visit& visit, Device gpu, DeviceSample& sample) {
  unsigned long long reasons = 0;
  int code = visit.ask(visit.api().event_reasons, gpu, &reasons);
  if (is_unavailable(code)) code = visit.ask(visit.api().throttle_reasons, gpu, &reasons);
  if (!visit.answer(code, reasons)) return;
  sample.readings.throttled = (reasons & kThrottlingReasons) != 0;
  sample.telemetry.clock_event_reasons = reasons;
}

// Returns whether the call failed for another reason than that it is not to be had.
bool read_power(Visit& visit, Device gpu, Readings& readings) {
  unsigned milliwatts = 0;
  const int code = visit.ask(visit.api().power, gpu, &milliwatts);
  readings.power_watts = watts_of(visit.answer(code, milliwatts));
  return code != kSuccess && code != kNoPermission && !is_unavailable(code);
}

void read_utilization(Visit& visit, Device gpu, DeviceSample& sample) {
  Utilization rates{};
  const int code = visit.ask(visit.api().utilization, gpu, &rates);
  if (visit.ok(code)) {
    sample.readings.utilization_ratio = ratio_of_percent(rates.gpu);
    sample.telemetry.memory_busy_ratio = ratio_of_percent(rates.memory);
  }
  if (sample.readings.utilization_ratio) return;
  sample.unmeasured_because = code == kSuccess || is_unavailable(code)
                                  ? "the driver gives no utilisation for this GPU"
                                  : "the driver's call for it fails with code " + std::to_string(code);
}

Figure available_host_bytes() {
  const std::string text = read_attribute("/proc/meminfo").value_or("");
  return scaled(parse_number<double>(split(value_in(text, "MemAvailable", ':'), ' ').front()), 1024);
}

void use_host_memory(DeviceSample& sample) {
  sample.readings.memory_total_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  sample.readings.memory_used_bytes.reset();
  sample.telemetry.memory_free_bytes = available_host_bytes();
  sample.telemetry.memory_reserved_bytes.reset();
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
  if (identified_) {
    context_->roster.remove(info_.uuid);
    context_->probed_uuids.erase(info_.uuid);
  }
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

// What it refused may work now, and its counters may have started again.
void Gpu::start_afresh() {
  refusals_ = Refusals(handle_);
  gauges_ = {};
  if (background_) background_->outdate();
}

DeviceSample Gpu::measure(Visit& visit) {
  DeviceSample sample;
  Readings& readings = sample.readings;
  const int memory_code = visit.read_memory(handle_, sample);
  const bool power_unreadable = read_power(visit, handle_, readings);
  readings.energy_millijoules = visit.get(visit.api().energy, handle_);
  readings.temperature_celsius = read_temperature(visit, handle_);
  read_clock_events(visit, handle_, sample);
  if (partition_.enabled()) {
    sample.processes.emplace();
    sample.unmeasured_because = "in MIG mode only the slices have a utilisation";
  } else {
    read_utilization(visit, handle_, sample);
    sample.processes = processes_of_gpu(visit, handle_);
    // Some drivers answer for a GB10, with the host's own use. A call that fails says nothing either way.
    if (memory_code == kNotSupported || memory_code == kSuccess) {
      info_.unified_memory = memory_code == kNotSupported || info_.model.ends_with("GB10");
    }
  }
  if (!visit.lost()) gauges_.read(visit, handle_, sample.telemetry);
  if (readings != Readings{}) readings.health = Health::kHealthy;
  if (info_.unified_memory) use_host_memory(sample);
  sample.info = info_;
  sample.symptoms = visit.symptoms();
  sample.symptoms.power_unreadable = power_unreadable;
  return sample;
}

void Gpu::add_background(DeviceSample& sample, const Moment& now) {
  context_->roster.enrol(info_, handle_, partition_.enabled(), now.uptime);
  const bool lacks_pcie_rates = !sample.telemetry.pcie_rx_bytes_per_second && !gauges_.awaits_gpm();
  background_->complete(sample, now, lacks_pcie_rates);
  warm_ = warm_ || (background_->settled() && !gauges_.awaits_second_look());
  sample.warming_up = !warm_;
}

std::vector<DeviceSample> Gpu::unreadable(const Visit& visit) {
  was_away_ = true;
  auto samples = without_readings(info_, partition_.last_seen(), visit.complaint());
  for (auto& sample : samples) sample.unmeasured_because = visit.lost() ? "the GPU is lost" : "the GPU does not answer";
  samples.front().symptoms = visit.symptoms();
  if (background_) samples.front().facts = background_->facts();
  return samples;
}

std::vector<DeviceSample> Gpu::read(const Moment& now, const Introduce& introduce) {
  if (gone_ || now.uptime < next_lookup_) return {};
  Visit visit(context_->api, context_->errors, refusals_, now);
  const bool is_located = locate(visit);
  fails_to_identify_ = !identified_ && !gone_ && visit.troubled();
  if (!is_located) {
    // An unknown GPU is listed only if it has failed. A passing error would leave a device in the books that never was.
    if (gone_ || (!identified_ && visit.complaint() != Health::kFailure)) return {};
    return unreadable(visit);
  }
  // A GPU that fails to give its UUID is not back yet.
  const bool answers = !visit.troubled();
  const bool first = !background_;
  if (first || now.after_hang || (was_away_ && answers)) start_afresh();
  was_away_ = !answers;
  if (first) background_.emplace(context_, handle_, info_.uuid);
  if (now.uptime >= next_description_) {
    introduce(info_);
    describe(visit);
    introduce(info_);
  }
  if (const auto index = visit.get(visit.api().index, handle_)) index_ = info_.index = static_cast<int>(*index);

  const bool was_partitioned = partition_.enabled();
  auto samples = partition_.read(visit, handle_, info_, gauges_.has_gpm(visit, handle_));
  if (!first && partition_.enabled() != was_partitioned) start_afresh();
  samples.insert(samples.begin(), measure(visit));
  if (visit.lost()) return unreadable(visit);
  // The reset that cures it may not show as a loss.
  if (needed_reset_ && !visit.symptoms().reset_required) was_away_ = true;
  needed_reset_ = visit.symptoms().reset_required;
  add_background(samples.front(), now);
  const Health health = std::max(samples.front().readings.health, visit.complaint());
  for (auto& sample : samples) sample.readings.health = health;
  return samples;
}

}  // namespace gauger::devices::nvml
