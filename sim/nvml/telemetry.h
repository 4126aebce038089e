#pragma once

#include "sim/nvml/call.h"
#include "sim/nvml/telemetry_api.h"

// How a GPU behaves, in gauger's units. A figure that is absent is one that the GPU does not support.
namespace gauger::sim::nvml {

// What a link without errors reports.
inline constexpr double kLeastBitErrorRate = 15e-255;

struct Clocks {
  double sm, memory, video;
};

Clocks fastest_clocks(const Device& device);
// It is a power of two that maps all the memory.
std::uint64_t bar1_bytes(std::uint64_t memory_bytes);
bool is_link_up(const Call& call, unsigned link);

// Activity and traffic under a load from 0 to 1.
Telemetry activity_under(double load);
// What the sensors show now.
Telemetry gauges_of(const Call& call);
// The counts of errors and slowdowns, and the flags that go with them.
Telemetry counts_of(const Call& call);

// A GPU that needs a reset still says who it is, and refuses what its sensors would tell.
template <class Body>
Return ask_sensors(const char* function, const Handle* handle, const void* output, Body body) {
  return answer(function, handle, Takes::kGpu, output, [&](const Call& call) {
    return call.suffers(Fault::Kind::kResetRequired) ? kResetRequired : body(call);
  });
}

template <class Output>
Return store(Figure figure, Output* output, double scale = 1) {
  if (!figure) return kNotSupported;
  *output = static_cast<Output>(std::llround(*figure * scale));
  return kSuccess;
}

}  // namespace gauger::sim::nvml
