#include "devices/nvml_mig.h"

#include <algorithm>

#include "devices/nvml_processes.h"

namespace gauger::devices::nvml {
namespace {

constexpr Duration kShortestGpmSpan{100};
constexpr unsigned kMostSlices = 64;

std::shared_ptr<OpaqueGpmSample> allocate_sample(Visit& visit) {
  GpmSample sample = nullptr;
  if (!visit.ok(visit.api().gpm_alloc(&sample))) return nullptr;
  return {sample, visit.api().gpm_free};
}

std::optional<double> activity_between(Visit& visit, GpmSample older, GpmSample newer) {
  GpmMetricsGet request{.num_metrics = 1, .sample1 = older, .sample2 = newer};
  GpmMetric& metric = request.metrics[0];
  metric.metric_id = kGpmGraphicsUtil;
  if (!visit.ok(visit.api().gpm_metrics(&request)) || !visit.ok(metric.nvml_return)) return std::nullopt;
  // A quotient of two counters can come out a little above 100. NaN stays NaN, and so absent.
  return ratio_of_percent(std::min(metric.value, 100.0));
}

// A slice is named like "NVIDIA A100-SXM4-40GB MIG 3g.20gb".
std::string profile_of(const std::string& name, const DeviceAttributes& attributes) {
  constexpr std::string_view kMark = "MIG ";
  if (const auto mark = name.rfind(kMark); mark != std::string::npos) return name.substr(mark + kMark.size());
  return std::to_string(attributes.gpu_instance_slice_count) + "g." +
         std::to_string((attributes.memory_size_mb + 1023) / 1024) + "gb";
}

}  // namespace

std::optional<double> ActivityMeter::read(Visit& visit, Device gpu, unsigned instance) {
  const Duration now = visit.now().uptime;
  if (older_at_ && now - *older_at_ <= kShortestGpmSpan) return ratio_;
  if (!newer_) newer_ = allocate_sample(visit);
  const bool sampled = newer_ && visit.ok(visit.api().gpm_mig_sample(gpu, instance, newer_.get()));
  ratio_ = sampled && older_at_ ? activity_between(visit, older_.get(), newer_.get()) : std::nullopt;
  older_at_ = sampled ? std::optional(now) : std::nullopt;
  std::swap(older_, newer_);
  return ratio_;
}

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
  const int mode_code = api.mig_mode(gpu, &mode, &pending);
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

std::vector<DeviceSample> Partition::read(Visit& visit, Device gpu, const DeviceInfo& parent) {
  const bool fresh = refresh(visit, gpu, parent);
  const auto gpm = fresh && !slices_.empty() ? visit.get(visit.api().gpm_support, gpu) : std::nullopt;
  std::vector<DeviceSample> samples;
  for (Slice& slice : slices_) {
    DeviceSample& sample = samples.emplace_back(DeviceSample{.info = slice.info});
    if (!fresh) continue;
    visit.read_memory(slice.handle, sample.readings);
    sample.processes = processes_of_slice(visit, slice.handle);
    if (gpm && gpm->is_supported_device != 0 && slice.fills_instance && slice.info.instance) {
      sample.readings.utilization_ratio = slice.meter.read(visit, gpu, *slice.info.instance);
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
