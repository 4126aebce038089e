#include "devices/nvml_mig.h"

#include <algorithm>

#include "devices/nvml_processes.h"

namespace gauger::devices::nvml {
namespace {

constexpr unsigned kMostSlices = 64;

// A slice is named like "NVIDIA A100-SXM4-40GB MIG 3g.20gb".
std::string profile_of(const std::string& name, const DeviceAttributes& attributes) {
  constexpr std::string_view kMark = "MIG ";
  if (const auto mark = name.rfind(kMark); mark != std::string::npos) return name.substr(mark + kMark.size());
  return std::to_string(attributes.gpu_instance_slice_count) + "g." +
         std::to_string((attributes.memory_size_mb + 1023) / 1024) + "gb";
}

}  // namespace

std::optional<Partition::Slice> Partition::describe(Visit& visit, Device handle, DeviceInfo info, unsigned slots) {
  const Api& api = visit.api();
  const auto attributes = visit.get(api.attributes, handle);
  if (!attributes) return std::nullopt;
  // A GPU holds as many instances of the smallest size as it has compute slices.
  info.fraction = kWhole * std::clamp(attributes->compute_instance_slice_count, 1U, slots) / slots;
  info.profile = profile_of(visit.text(api.name, handle).value_or(""), *attributes);
  return Slice{.info = std::move(info),
               .fills_instance = attributes->compute_instance_slice_count == attributes->gpu_instance_slice_count};
}

bool Partition::refresh(Visit& visit, Device gpu, const DeviceInfo& parent) {
  const Api& api = visit.api();
  unsigned mode = 0;
  unsigned pending = 0;
  const int mode_code = visit.ask(api.mig_mode, gpu, &mode, &pending);
  if (!visit.ok(mode_code) && !is_unavailable(mode_code)) return false;
  enabled_ = mode_code == kSuccess && mode == kMigEnabled;
  const auto slots = enabled_ ? visit.get(api.max_mig_count, gpu) : 0;
  if (!slots) return false;

  std::vector<Slice> found;
  for (unsigned slot = 0; slot < std::min(*slots, kMostSlices); ++slot) {
    Device handle = nullptr;
    const int code = api.mig_handle(gpu, slot, &handle);
    if (code == kNotFound || code == kNoPermission) continue;
    const auto uuid = visit.ok(code) ? visit.text(api.uuid, handle) : std::nullopt;
    if (!uuid) return false;
    const auto known = std::ranges::find(slices_, *uuid, [](const Slice& slice) { return slice.info.uuid; });
    auto slice = known != slices_.end() ? *known : describe(visit, handle, slice_of(parent, *uuid), *slots);
    if (!slice) return false;
    slice->handle = handle;
    slice->info.index = parent.index;
    if (const auto instance = visit.get(api.gpu_instance_id, handle)) slice->info.instance = *instance;
    found.push_back(*std::move(slice));
  }
  slices_ = std::move(found);
  return true;
}

void Partition::measure_activity(Visit& visit, Device gpu, Slice& slice, DeviceSample& sample) {
  if (!slice.fills_instance) {
    sample.unmeasured_because = "it shares its GPU instance, and the driver measures only whole ones";
    return;
  }
  if (slice.info.instance) slice.meter.read(visit, gpu, slice.info.instance, sample.telemetry);
  sample.readings.utilization_ratio = sample.telemetry.graphics_active_ratio;
  sample.warming_up = slice.meter.awaits_second_look();
  if (sample.readings.utilization_ratio) return;
  sample.unmeasured_because = sample.warming_up ? "a MIG slice's utilisation needs a second reading"
                                                : "the driver gives no GPM figures for this MIG slice";
}

std::vector<DeviceSample> Partition::read(Visit& visit, Device gpu, const DeviceInfo& parent, bool has_gpm) {
  const bool fresh = refresh(visit, gpu, parent);
  std::vector<DeviceSample> samples;
  samples.reserve(slices_.size() + 1);
  for (Slice& slice : slices_) {
    DeviceSample& sample = samples.emplace_back(DeviceSample{.info = slice.info});
    if (!fresh) {
      sample.unmeasured_because = "the driver fails to list the MIG slices";
      continue;
    }
    visit.read_memory(slice.handle, sample);
    sample.processes = processes_of_slice(visit, slice.handle);
    if (has_gpm) {
      measure_activity(visit, gpu, slice, sample);
    } else {
      sample.unmeasured_because = "a MIG slice's utilisation needs GPM (Hopper or newer), which this GPU lacks";
    }
  }
  return samples;
}

std::vector<DeviceInfo> Partition::last_seen() const {
  std::vector<DeviceInfo> infos;
  infos.reserve(slices_.size());
  for (const Slice& slice : slices_) infos.push_back(slice.info);
  return infos;
}

}  // namespace gauger::devices::nvml
