#include "devices/nvml_gpm.h"

#include <algorithm>
#include <cmath>

namespace gauger::devices::nvml {
namespace {

constexpr double kMiB = 1 << 20;
// A sample is taken a little after its visit began, and the driver refuses a pair that is too close by its own clock.
constexpr Duration kSampleLag{40};
// On a busy machine the lag can be longer, so a refusal of a pair closer than this is no failure.
constexpr Duration kSafeSpan = std::chrono::seconds{1};

struct Metric {
  GpmMetricId id;
  Figure Telemetry::* figure;
};

// First those in percent, which an instance has too; then the whole GPU's traffic, in MiB/s.
constexpr unsigned kPercentages = 8;
constexpr auto kMetrics = std::to_array<Metric>({
    {GpmMetricId::kGraphicsUtil, &Telemetry::graphics_active_ratio},
    {GpmMetricId::kSmUtil, &Telemetry::sm_active_ratio},
    {GpmMetricId::kSmOccupancy, &Telemetry::sm_occupancy_ratio},
    {GpmMetricId::kAnyTensorUtil, &Telemetry::tensor_active_ratio},
    {GpmMetricId::kDramBwUtil, &Telemetry::dram_active_ratio},
    {GpmMetricId::kFp64Util, &Telemetry::fp64_active_ratio},
    {GpmMetricId::kFp32Util, &Telemetry::fp32_active_ratio},
    {GpmMetricId::kFp16Util, &Telemetry::fp16_active_ratio},
    {GpmMetricId::kPcieTxPerSec, &Telemetry::pcie_tx_bytes_per_second},
    {GpmMetricId::kPcieRxPerSec, &Telemetry::pcie_rx_bytes_per_second},
    {GpmMetricId::kNvlinkTotalRxPerSec, &Telemetry::nvlink_rx_bytes_per_second},
    {GpmMetricId::kNvlinkTotalTxPerSec, &Telemetry::nvlink_tx_bytes_per_second},
});

std::shared_ptr<OpaqueGpmSample> allocate_sample(Visit& visit) {
  GpmSample sample = nullptr;
  if (!visit.ok(visit.api().gpm_alloc(&sample))) return nullptr;
  return {sample, visit.api().gpm_free};
}

int take_sample(Visit& visit, Device gpu, std::optional<int> instance, GpmSample sample) {
  return instance ? visit.ask(visit.api().gpm_mig_sample, gpu, static_cast<unsigned>(*instance), sample)
                  : visit.ask(visit.api().gpm_sample, gpu, sample);
}

}  // namespace

// Returns false, and changes nothing, if the pair seems to be too close.
bool ActivityMeter::compare(Visit& visit, bool whole_gpu) {
  GpmMetricsGet request{.num_metrics = whole_gpu ? unsigned{kMetrics.size()} : kPercentages,
                        .sample1 = older_.get(),
                        .sample2 = newer_.get()};
  const unsigned count = request.num_metrics;
  for (unsigned i = 0; i < count; ++i) request.metrics[i].metric_id = kMetrics[i].id;
  const int code = visit.api().gpm_metrics(&request);
  if (code == kInvalidArgument && visit.now().uptime - *older_at_ < kSafeSpan) return false;
  compared_ = true;
  means_.clear();
  if (!visit.ok(code)) return true;
  for (unsigned i = 0; i < count; ++i) {
    const double value = request.metrics[i].value;
    if (!visit.ok(request.metrics[i].nvml_return) || !std::isfinite(value) || value < 0) continue;
    // A quotient of two counters can come out a little above 100.
    means_.emplace_back(kMetrics[i].figure, i < kPercentages ? std::min(value, 100.0) / 100 : value * kMiB);
  }
  return true;
}

void ActivityMeter::read(Visit& visit, Device gpu, std::optional<int> instance, Telemetry& telemetry) {
  const Duration now = visit.now().uptime;
  if (!older_at_ || now - *older_at_ > kShortestSpan + kSampleLag) {
    if (!newer_) newer_ = allocate_sample(visit);
    if (!newer_ || !visit.ok(take_sample(visit, gpu, instance, newer_.get()))) {
      means_.clear();
      older_at_.reset();
    } else if (!older_at_ || compare(visit, !instance)) {
      older_at_ = now;
      std::swap(older_, newer_);
    }
  }
  for (const auto& [figure, mean] : means_) telemetry.*figure = mean;
}

}  // namespace gauger::devices::nvml
