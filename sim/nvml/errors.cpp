#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

constexpr std::chrono::days kAgeOfOldPages{30};
constexpr std::chrono::hours kAgeOfRecentPages{1};
constexpr unsigned long long kPageBytes = 64ULL * 1024;

template <class Output>
Return give_count(const char* function, const Handle* handle, Figure Telemetry::* reading, Output* output) {
  return answer(function, handle, Takes::kGpu, output,
                [&](const Call& call) { return store(counts_of(call).*reading, output); });
}

// When the page of this number, from 0, was retired. The last `recent` of the `count` were so in the past week.
Instant retired_at(const Call& call, Figure Telemetry::* reading, unsigned page, unsigned count, double recent) {
  const auto& steps = call.device->counter(reading)->steps;
  const auto step = std::ranges::find_if(steps, [&](const auto& each) { return each.second > page; });
  if (step != steps.end() && step->first > Duration::zero()) return call.scene.start + step->first;
  return call.scene.start - (page + recent >= count ? kAgeOfRecentPages : kAgeOfOldPages);
}

}  // namespace

Return nvmlDeviceGetPcieReplayCounter(const Handle* handle, unsigned* replays) {
  return give_count(__func__, handle, &Telemetry::pcie_replays, replays);
}

Return nvmlDeviceGetTotalEccErrors(const Handle* handle, MemoryError type, EccCounter counter,
                                   unsigned long long* errors) {
  if (static_cast<unsigned>(type) > 1 || static_cast<unsigned>(counter) > 1) return kInvalidArgument;
  const bool lifetime = counter == EccCounter::kAggregateEcc;
  const auto corrected = lifetime ? &Telemetry::ecc_single_lifetime : &Telemetry::ecc_single_volatile;
  const auto uncorrected = lifetime ? &Telemetry::ecc_double_lifetime : &Telemetry::ecc_double_volatile;
  return give_count(__func__, handle, type == MemoryError::kCorrected ? corrected : uncorrected, errors);
}

// The header gives no unit for the times. They are seconds since the epoch here.
Return nvmlDeviceGetRetiredPages_v2(const Handle* handle, RetirementCause cause, unsigned* count,
                                    unsigned long long* addresses, unsigned long long* timestamps) {
  const bool double_bit = cause == RetirementCause::kDoubleBitEccError;
  if (!double_bit && cause != RetirementCause::kMultipleSingleBitEccErrors) return kInvalidArgument;
  return answer(__func__, handle, Takes::kGpu, count, [&](const Call& call) {
    const Telemetry counts = counts_of(call);
    const auto reading = double_bit ? &Telemetry::retired_pages_double : &Telemetry::retired_pages_single;
    const unsigned capacity = *count;
    if (const Return code = store(counts.*reading, count); code != kSuccess) return code;
    if (*count > capacity) return kInsufficientSize;
    if (*count > 0 && (addresses == nullptr || timestamps == nullptr)) return kInvalidArgument;
    const double recent = double_bit ? counts.retired_pages_double_past_week.value_or(0) : 0;
    for (unsigned page = 0; page < *count; ++page) {
      addresses[page] = (2 * page + (double_bit ? 2 : 1)) * kPageBytes;
      timestamps[page] = std::max<Seconds>(to_seconds(retired_at(call, reading, page, *count, recent)), 0);
    }
    return kSuccess;
  });
}

Return nvmlDeviceGetRetiredPagesPendingStatus(const Handle* handle, int* pending) {
  return give_count(__func__, handle, &Telemetry::retirement_pending, pending);
}

Return nvmlDeviceGetRemappedRows(const Handle* handle, unsigned* correctable, unsigned* uncorrectable,
                                 unsigned* pending, unsigned* failed) {
  return answer(__func__, handle, Takes::kGpu, uncorrectable && pending && failed ? correctable : nullptr,
                [&](const Call& call) {
                  const Telemetry counts = counts_of(call);
                  store(counts.remapped_rows_uncorrectable, uncorrectable);
                  store(counts.remap_pending, pending);
                  store(counts.remap_failed, failed);
                  return store(counts.remapped_rows_correctable, correctable);
                });
}

Return nvmlDeviceGetUnrepairableMemoryFlag_v1(const Handle* handle, UnrepairableMemoryStatus* status) {
  return give_count(__func__, handle, &Telemetry::memory_unrepairable, status ? &status->bUnrepairableMemory : nullptr);
}

}  // namespace gauger::sim::nvml
