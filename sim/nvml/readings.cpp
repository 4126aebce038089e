#include "sim/nvml/call.h"

namespace gauger::sim::nvml {
namespace {

using Kind = Fault::Kind;

// A GPU that needs a reset still says who it is, and refuses what its sensors would tell.
template <class Output, class Value>
Return sense(const char* function, const Handle* handle, Output* output, Value value) {
  return answer(function, handle, Takes::kGpu, output, [&](const Call& call) {
    if (call.suffers(Kind::kResetRequired)) return kResetRequired;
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

unsigned long long reasons_of(const Call& call) {
  if (call.suffers(Kind::kThrottled)) return kReasonSwThermalSlowdown;
  return call.scene.load(*call.device, nullptr) == 0 ? kReasonGpuIdle : 0;
}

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
  return answer(__func__, handle, Takes::kGpu, utilization, [&](const Call& call) {
    if (call.suffers(Kind::kResetRequired)) return kResetRequired;
    if (in_mig_mode(call)) return kNotSupported;
    const double load = call.scene.load(*call.device, nullptr);
    *utilization = {.gpu = percent_of(load), .memory = percent_of(load / 2)};
    return kSuccess;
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

Return nvmlDeviceGetCurrentClocksEventReasons(const Handle* handle, unsigned long long* reasons) {
  return sense(__func__, handle, reasons, reasons_of);
}

Return nvmlDeviceGetCurrentClocksThrottleReasons(const Handle* handle, unsigned long long* reasons) {
  return sense(__func__, handle, reasons, reasons_of);
}

}  // namespace gauger::sim::nvml
