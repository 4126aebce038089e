#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

using Kind = Fault::Kind;

template <class Output, class Value>
Return sense(const char* function, const Handle* handle, Output* output, Value value) {
  return ask_sensors(function, handle, output, [&](const Call& call) {
    *output = static_cast<Output>(value(call));
    return kSuccess;
  });
}

Return measure_memory(const Call& call, MemoryV2& memory) {
  const Device& device = *call.device;
  if (lacks_privileges(call)) return kNoPermission;
  if (device.unified && !call.suffers(Kind::kHostMemory)) return kNotSupported;
  memory.total = call.slice ? call.slice->memory_bytes : device.memory_bytes;
  memory.reserved = call.slice ? 0 : device.reserved_bytes;
  memory.used = call.scene.memory_used(device, call.slice);
  memory.free = memory.total - memory.reserved - memory.used;
  return kSuccess;
}

long celsius_of(const Call& call) { return std::lround(call.scene.celsius(*call.device)); }

}  // namespace

Return nvmlDeviceGetMemoryInfo(const Handle* handle, Memory* memory) {
  return answer(__func__, handle, Takes::kEither, memory, [&](const Call& call) {
    MemoryV2 apart{};
    const Return code = measure_memory(call, apart);
    if (code == kSuccess) *memory = {.total = apart.total, .free = apart.free, .used = apart.used + apart.reserved};
    return code;
  });
}

Return nvmlDeviceGetMemoryInfo_v2(const Handle* handle, MemoryV2* memory) {
  return answer(__func__, handle, Takes::kEither, memory, [&](const Call& call) {
    return memory->version == kMemoryVersion2 ? measure_memory(call, *memory) : kArgumentVersionMismatch;
  });
}

Return nvmlDeviceGetUtilizationRates(const Handle* handle, Utilization* utilization) {
  return ask_sensors(__func__, handle, utilization, [&](const Call& call) {
    if (in_mig_mode(call)) return kNotSupported;
    utilization->gpu = percent_of(call.scene.load(*call.device, nullptr));
    return store(gauges_of(call).memory_busy_ratio, &utilization->memory, 100);
  });
}

Return nvmlDeviceGetPowerUsage(const Handle* handle, unsigned* milliwatts) {
  return sense(__func__, handle, milliwatts,
               [](const Call& call) { return std::lround(call.scene.watts(*call.device) * 1000); });
}

Return nvmlDeviceGetTotalEnergyConsumption(const Handle* handle, unsigned long long* millijoules) {
  return sense(__func__, handle, millijoules,
               [](const Call& call) { return call.session->stage->millijoules(call.scene, *call.device); });
}

Return nvmlDeviceGetTemperature(const Handle* handle, int sensor, unsigned* celsius) {
  return sensor == 0 ? sense(__func__, handle, celsius, celsius_of) : kInvalidArgument;
}

Return nvmlDeviceGetTemperatureV(const Handle* handle, Temperature* temperature) {
  if (temperature == nullptr || temperature->sensorType != 0) return kInvalidArgument;
  if (temperature->version != kTemperatureVersion1) return kArgumentVersionMismatch;
  return sense(__func__, handle, &temperature->temperature, celsius_of);
}

}  // namespace gauger::sim::nvml
