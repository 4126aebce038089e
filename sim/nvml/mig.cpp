#include <limits>

#include "sim/nvml/call.h"

namespace gauger::sim::nvml {

// A GPM sample: which GPU instance it is of, and when it was taken.
struct Counters {
  const Handle* gpu = nullptr;
  unsigned instance = 0;
  Duration time{};
};

namespace {

constexpr unsigned kGpmVersion = 1;
constexpr Duration kShortestSpan{100};
constexpr unsigned kMultiprocessorsPerUnit = 14;

double load_of_instance(const Scene& scene, const Device& device, unsigned instance) {
  double load = 0;
  for (const Slice* slice : scene.slices(device)) {
    if (std::cmp_not_equal(slice->instance, instance)) continue;
    load += scene.load(device, slice) * slice->units / slice->instance_units;
  }
  return load;
}

}  // namespace

Return nvmlDeviceGetMigMode(const Handle* handle, unsigned* current, unsigned* pending) {
  return answer(__func__, handle, Takes::kGpu, pending ? current : nullptr, [&](const Call& call) {
    if (call.device->slices.empty()) return kNotSupported;
    *current = *pending = in_mig_mode(call) ? 1 : 0;
    return kSuccess;
  });
}

Return nvmlDeviceGetMaxMigDeviceCount(const Handle* handle, unsigned* count) {
  return give(__func__, handle, Takes::kGpu, count,
              [](const Call& call) { return call.device->slices.empty() ? 0 : call.device->units; });
}

Return nvmlDeviceGetMigDeviceHandleByIndex(const Handle* handle, unsigned index, const Handle** slice) {
  return answer(__func__, handle, Takes::kGpu, slice, [&](const Call& call) {
    if (!in_mig_mode(call)) return kNotSupported;
    if (std::cmp_greater_equal(index, call.device->units)) return kInvalidArgument;
    // A slice takes the slot where its compute slices begin, which leaves empty slots between the large ones.
    unsigned slot = 0;
    for (const Slice* each : call.scene.slices(*call.device)) {
      if (slot == index) {
        *slice = handle_of(*call.device, each);
        return kSuccess;
      }
      slot += each->units;
    }
    return kNotFound;
  });
}

Return nvmlDeviceIsMigDeviceHandle(const Handle* handle, unsigned* is_slice) {
  return give(__func__, handle, Takes::kEither, is_slice, [](const Call& call) { return call.slice != nullptr; });
}

Return nvmlDeviceGetGpuInstanceId(const Handle* handle, unsigned* id) {
  return give(__func__, handle, Takes::kSlice, id, [](const Call& call) { return call.slice->instance; });
}

Return nvmlDeviceGetComputeInstanceId(const Handle* handle, unsigned* id) {
  return give(__func__, handle, Takes::kSlice, id,
              [](const Call& call) { return compute_instance_of(call.scene, *call.device, *call.slice); });
}

Return nvmlDeviceGetAttributes_v2(const Handle* handle, DeviceAttributes* attributes) {
  return give(__func__, handle, Takes::kSlice, attributes, [](const Call& call) {
    const auto units = static_cast<unsigned>(call.slice->units);
    return DeviceAttributes{.multiprocessorCount = units * kMultiprocessorsPerUnit,
                            .gpuInstanceSliceCount = static_cast<unsigned>(call.slice->instance_units),
                            .computeInstanceSliceCount = units,
                            .memorySizeMB = call.slice->memory_bytes / kMebibyte};
  });
}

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

Return nvmlGpmMigSampleGet(const Handle* handle, unsigned instance, Counters* sample) {
  return answer(__func__, handle, Takes::kGpu, sample, [&](const Call& call) {
    if (!call.device->gpm) return kNotSupported;
    const auto slices = call.scene.slices(*call.device);
    if (std::ranges::count(slices, static_cast<int>(instance), &Slice::instance) == 0) return kInvalidArgument;
    *sample = {handle, instance, call.scene.time};
    return kSuccess;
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
    const double load = mean_since(older.time, call.scene.at(newer.time), [&](const Scene& then) {
      return load_of_instance(then, *call.device, newer.instance);
    });
    for (unsigned i = 0; i < request->numMetrics; ++i) {
      GpmMetric& metric = request->metrics[i];
      const bool known = metric.metricId == kMetricGraphicsUtil || metric.metricId == kMetricSmUtil;
      metric.nvmlReturn = known ? kSuccess : kNotSupported;
      metric.value = call.suffers(Fault::Kind::kGpmNan) ? std::numeric_limits<double>::quiet_NaN() : load * 100;
    }
    return kSuccess;
  });
}

}  // namespace gauger::sim::nvml
