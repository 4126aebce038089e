#include <limits>
#include <span>

#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {

// A GPM sample: which GPU or GPU instance it is of, and when it was taken.
struct Counters {
  const Handle* gpu = nullptr;
  unsigned instance = 0;
  Duration time{};
};

namespace {

constexpr unsigned kGpmVersion = 1;
constexpr Duration kShortestSpan{100};
constexpr double kPercent = 100;
constexpr double kInMebibytes = 1.0 / kMebibyte;

struct Meaning {
  Metric id;
  Figure Telemetry::* reading;
  double scale;
};

constexpr auto kMeanings = std::to_array<Meaning>({
    {Metric::kGraphicsUtil, &Telemetry::graphics_active_ratio, kPercent},
    {Metric::kSmUtil, &Telemetry::sm_active_ratio, kPercent},
    {Metric::kSmOccupancy, &Telemetry::sm_occupancy_ratio, kPercent},
    {Metric::kAnyTensorUtil, &Telemetry::tensor_active_ratio, kPercent},
    {Metric::kDramBwUtil, &Telemetry::dram_active_ratio, kPercent},
    {Metric::kFp64Util, &Telemetry::fp64_active_ratio, kPercent},
    {Metric::kFp32Util, &Telemetry::fp32_active_ratio, kPercent},
    {Metric::kFp16Util, &Telemetry::fp16_active_ratio, kPercent},
    {Metric::kPcieTxPerSec, &Telemetry::pcie_tx_bytes_per_second, kInMebibytes},
    {Metric::kPcieRxPerSec, &Telemetry::pcie_rx_bytes_per_second, kInMebibytes},
    {Metric::kNvlinkTotalRxPerSec, &Telemetry::nvlink_rx_bytes_per_second, kInMebibytes},
    {Metric::kNvlinkTotalTxPerSec, &Telemetry::nvlink_tx_bytes_per_second, kInMebibytes},
});

double load_of(const Scene& scene, const Device& device, unsigned instance) {
  if (instance == kNoInstance) return scene.load(device, nullptr);
  double load = 0;
  for (const Slice* slice : scene.slices(device)) {
    if (std::cmp_not_equal(slice->instance, instance)) continue;
    load += scene.load(device, slice) * slice->units / slice->instance_units;
  }
  return load;
}

Telemetry means_between(const Counters& older, const Counters& newer, const Call& call) {
  const Device& device = *call.device;
  const Scene end = call.scene.at(newer.time);
  Telemetry means = activity_under(
      mean_since(older.time, end, [&](const Scene& then) { return load_of(then, device, newer.instance); }));
  if (newer.instance != kNoInstance) {
    // The links belong to the whole GPU.
    means.pcie_rx_bytes_per_second = means.pcie_tx_bytes_per_second = std::nullopt;
    return means;
  }
  if (!device.gpu.nvlinks.empty()) {
    means.nvlink_rx_bytes_per_second = means.nvlink_tx_bytes_per_second =
        mean_since(older.time, end, [&](const Scene& then) { return then.nvlink_bytes_per_second(device) / 2; });
  }
  return end.with_counters(device, means);
}

Return take_sample(const Call& call, unsigned instance, Counters& sample) {
  if (!call.device->gpm) return kNotSupported;
  sample = {handle_of(*call.device, nullptr), instance, call.scene.time};
  return kSuccess;
}

}  // namespace

Return nvmlGpmQueryDeviceSupport(const Handle* handle, GpmSupport* support) {
  return answer(__func__, handle, Takes::kGpu, support, [&](const Call& call) {
    if (support->version != kGpmVersion) return kArgumentVersionMismatch;
    support->isSupportedDevice = call.device->gpm ? 1 : 0;
    return kSuccess;
  });
}

Return nvmlGpmSampleAlloc(Counters** sample) {
  if (sample == nullptr) return kInvalidArgument;
  *sample = new Counters;
  return kSuccess;
}

Return nvmlGpmSampleFree(Counters* sample) {
  if (sample == nullptr) return kInvalidArgument;
  delete sample;
  return kSuccess;
}

Return nvmlGpmSampleGet(const Handle* handle, Counters* sample) {
  return answer(__func__, handle, Takes::kEither, sample, [&](const Call& call) {
    return take_sample(call, call.slice ? call.slice->instance : kNoInstance, *sample);
  });
}

Return nvmlGpmMigSampleGet(const Handle* handle, unsigned instance, Counters* sample) {
  return answer(__func__, handle, Takes::kGpu, sample, [&](const Call& call) {
    const bool exists =
        std::ranges::count(call.scene.slices(*call.device), static_cast<int>(instance), &Slice::instance) > 0;
    return call.device->gpm && !exists ? kInvalidArgument : take_sample(call, instance, *sample);
  });
}

Return nvmlGpmMetricsGet(GpmMetricsGet* request) {
  if (!request || !request->sample1 || !request->sample2 || request->numMetrics > kMetricMax) return kInvalidArgument;
  if (request->version != kGpmVersion) return kArgumentVersionMismatch;
  const Counters& older = *request->sample1;
  const Counters& newer = *request->sample2;
  if (older.gpu != newer.gpu || older.instance != newer.instance || newer.time - older.time <= kShortestSpan) {
    return kInvalidArgument;
  }
  return answer(__func__, newer.gpu, Takes::kGpu, request, [&](const Call& call) {
    const Telemetry means = means_between(older, newer, call);
    for (GpmMetric& metric : std::span(request->metrics, request->numMetrics)) {
      const auto* meaning = std::ranges::find(kMeanings, Metric{metric.metricId}, &Meaning::id);
      const Figure mean = meaning == kMeanings.end() ? std::nullopt : means.*meaning->reading;
      metric.nvmlReturn = mean ? kSuccess : kNotSupported;
      metric.value = mean && !call.suffers(Fault::Kind::kGpmNan) ? *mean * meaning->scale
                                                                 : std::numeric_limits<double>::quiet_NaN();
    }
    return kSuccess;
  });
}

}  // namespace gauger::sim::nvml
