#include <thread>

#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

constexpr Duration kPcieMeasuring{20};
constexpr unsigned kCodecPeriodMicroseconds = 167'000;

template <class Output>
Return gauge(const char* function, const Handle* handle, Figure Telemetry::* reading, Output* output,
             double scale = 1) {
  return ask_sensors(function, handle, output,
                     [&](const Call& call) { return store(gauges_of(call).*reading, output, scale); });
}

Return store_clock(const Clocks& clocks, ClockType type, unsigned* megahertz) {
  if (type < ClockType::kGraphics || type > ClockType::kVideo) return kInvalidArgument;
  if (type == ClockType::kMem) return store(clocks.memory, megahertz);
  return store(type == ClockType::kVideo ? clocks.video : clocks.sm, megahertz);
}

Return give_codec(const char* function, const Handle* handle, Figure Telemetry::* reading, unsigned* percent,
                  unsigned* period_us) {
  if (period_us == nullptr) return kInvalidArgument;
  *period_us = kCodecPeriodMicroseconds;
  return gauge(function, handle, reading, percent, 100);
}

}  // namespace

Return nvmlDeviceGetClockInfo(const Handle* handle, ClockType type, unsigned* megahertz) {
  return ask_sensors(__func__, handle, megahertz, [&](const Call& call) {
    const Telemetry now = gauges_of(call);
    return store_clock(
        {now.sm_clock_mhz.value_or(0), now.memory_clock_mhz.value_or(0), now.video_clock_mhz.value_or(0)}, type,
        megahertz);
  });
}

Return nvmlDeviceGetMaxClockInfo(const Handle* handle, ClockType type, unsigned* megahertz) {
  return answer(__func__, handle, Takes::kGpu, megahertz,
                [&](const Call& call) { return store_clock(fastest_clocks(*call.device), type, megahertz); });
}

Return nvmlDeviceGetCurrentClocksEventReasons(const Handle* handle, unsigned long long* reasons) {
  return gauge(__func__, handle, &Telemetry::clock_event_reasons, reasons);
}

Return nvmlDeviceGetCurrentClocksThrottleReasons(const Handle* handle, unsigned long long* reasons) {
  return gauge(__func__, handle, &Telemetry::clock_event_reasons, reasons);
}

Return nvmlDeviceGetPerformanceState(const Handle* handle, int* state) {
  return gauge(__func__, handle, &Telemetry::performance_state, state);
}

Return nvmlDeviceGetFanSpeed(const Handle* handle, unsigned* percent) {
  return gauge(__func__, handle, &Telemetry::fan_ratio, percent, 100);
}

Return nvmlDeviceGetEnforcedPowerLimit(const Handle* handle, unsigned* milliwatts) {
  return gauge(__func__, handle, &Telemetry::power_limit_watts, milliwatts, 1000);
}

Return nvmlDeviceGetPowerManagementLimit(const Handle* handle, unsigned* milliwatts) {
  return gauge(__func__, handle, &Telemetry::power_limit_watts, milliwatts, 1000);
}

Return nvmlDeviceGetEncoderUtilization(const Handle* handle, unsigned* percent, unsigned* period_us) {
  return give_codec(__func__, handle, &Telemetry::encoder_ratio, percent, period_us);
}

Return nvmlDeviceGetDecoderUtilization(const Handle* handle, unsigned* percent, unsigned* period_us) {
  return give_codec(__func__, handle, &Telemetry::decoder_ratio, percent, period_us);
}

Return nvmlDeviceGetBAR1MemoryInfo(const Handle* handle, BAR1Memory* memory) {
  return answer(__func__, handle, Takes::kEither, memory, [&](const Call& call) {
    if (lacks_privileges(call)) return kNoPermission;
    if (call.device->unified) return kNotSupported;
    const std::uint64_t total = bar1_bytes(call.slice ? call.slice->memory_bytes : call.device->memory_bytes);
    const auto used = std::min(static_cast<std::uint64_t>(gauges_of(call).bar1_used_bytes.value_or(0)), total);
    *memory = {.bar1Total = total, .bar1Free = total - used, .bar1Used = used};
    return kSuccess;
  });
}

Return nvmlDeviceGetCurrPcieLinkGeneration(const Handle* handle, unsigned* generation) {
  return gauge(__func__, handle, &Telemetry::pcie_generation, generation);
}

Return nvmlDeviceGetCurrPcieLinkWidth(const Handle* handle, unsigned* lanes) {
  return gauge(__func__, handle, &Telemetry::pcie_width, lanes);
}

Return nvmlDeviceGetPcieThroughput(const Handle* handle, PcieCounter counter, unsigned* kilobytes_per_second) {
  if (counter != PcieCounter::kTxBytes && counter != PcieCounter::kRxBytes) return kInvalidArgument;
  return ask_sensors(__func__, handle, kilobytes_per_second, [&](const Call& call) {
    if (call.device->gpu.architecture < Architecture::kMaxwell) return kNotSupported;
    std::this_thread::sleep_for(kPcieMeasuring);
    const Telemetry now = gauges_of(call);
    return store(counter == PcieCounter::kTxBytes ? now.pcie_tx_bytes_per_second : now.pcie_rx_bytes_per_second,
                 kilobytes_per_second, 1.0 / 1024);
  });
}

}  // namespace gauger::sim::nvml
