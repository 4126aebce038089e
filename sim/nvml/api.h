#pragma once

// NVIDIA's C interface, as far as the stand-in offers it. tests/system/test_nvml_header.py compares it with nvml.h.
namespace gauger::sim::nvml {

enum Return : int {
  kSuccess = 0,
  kUninitialized = 1,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNoPermission = 4,
  kNotFound = 6,
  kInsufficientSize = 7,
  kDriverNotLoaded = 9,
  kTimeout = 10,
  kCorruptedInforom = 14,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kLibRmVersionMismatch = 18,
  kArgumentVersionMismatch = 25,
  kUnknown = 999,
};

inline constexpr unsigned kMemoryVersion2 = 0x02000028;
inline constexpr unsigned kTemperatureVersion1 = 0x0100000C;
inline constexpr unsigned long long kReasonGpuIdle = 0x1;
inline constexpr unsigned long long kReasonSwThermalSlowdown = 0x20;
inline constexpr unsigned kMetricMax = 477;
inline constexpr unsigned long long kEventXid = 0x8;

struct Handle;
struct Counters;
struct EventSet;

struct PciInfo {
  char busIdLegacy[16];
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned pciDeviceId;
  unsigned pciSubSystemId;
  char busId[32];
};

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct MemoryV2 {
  unsigned version;
  unsigned long long total;
  unsigned long long reserved;
  unsigned long long free;
  unsigned long long used;
};

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct Temperature {
  unsigned version;
  int sensorType;
  int temperature;
};

struct ProcessInfoV1 {
  unsigned pid;
  unsigned long long usedGpuMemory;
};

struct ProcessInfoV2 {
  unsigned pid;
  unsigned long long usedGpuMemory;
  unsigned gpuInstanceId;
  unsigned computeInstanceId;
};

struct ProcessUtilizationSample {
  unsigned pid;
  unsigned long long timeStamp;
  unsigned smUtil;
  unsigned memUtil;
  unsigned encUtil;
  unsigned decUtil;
};

struct DeviceAttributes {
  unsigned multiprocessorCount;
  unsigned sharedCopyEngineCount;
  unsigned sharedDecoderCount;
  unsigned sharedEncoderCount;
  unsigned sharedJpegCount;
  unsigned sharedOfaCount;
  unsigned gpuInstanceSliceCount;
  unsigned computeInstanceSliceCount;
  unsigned long long memorySizeMB;
};

struct GpmSupport {
  unsigned version;
  unsigned isSupportedDevice;
};

struct GpmMetric {
  unsigned metricId;
  Return nvmlReturn;
  double value;
  const char* metricInfo[3];
};

struct GpmMetricsGet {
  unsigned version;
  unsigned numMetrics;
  Counters* sample1;
  Counters* sample2;
  GpmMetric metrics[kMetricMax];
};

struct EventData {
  const Handle* device;
  unsigned long long eventType;
  unsigned long long eventData;
  unsigned gpuInstanceId;
  unsigned computeInstanceId;
};

Return nvmlInit_v2();
Return nvmlInitWithFlags(unsigned flags);
Return nvmlShutdown();
const char* nvmlErrorString(Return code);
Return nvmlSystemGetDriverVersion(char* version, unsigned length);
Return nvmlDeviceGetCount_v2(unsigned* count);
Return nvmlDeviceGetHandleByIndex_v2(unsigned index, const Handle** handle);
Return nvmlDeviceGetHandleByUUID(const char* uuid, const Handle** handle);

Return nvmlDeviceGetUUID(const Handle* handle, char* uuid, unsigned length);
Return nvmlDeviceGetName(const Handle* handle, char* name, unsigned length);
Return nvmlDeviceGetIndex(const Handle* handle, unsigned* index);
Return nvmlDeviceGetMinorNumber(const Handle* handle, unsigned* minor);
Return nvmlDeviceGetPciInfo_v3(const Handle* handle, PciInfo* pci);

Return nvmlDeviceGetMemoryInfo(const Handle* handle, Memory* memory);
Return nvmlDeviceGetMemoryInfo_v2(const Handle* handle, MemoryV2* memory);
Return nvmlDeviceGetUtilizationRates(const Handle* handle, Utilization* utilization);
Return nvmlDeviceGetPowerUsage(const Handle* handle, unsigned* milliwatts);
Return nvmlDeviceGetTotalEnergyConsumption(const Handle* handle, unsigned long long* millijoules);
Return nvmlDeviceGetTemperature(const Handle* handle, int sensor, unsigned* celsius);
Return nvmlDeviceGetTemperatureV(const Handle* handle, Temperature* temperature);
Return nvmlDeviceGetCurrentClocksEventReasons(const Handle* handle, unsigned long long* reasons);
Return nvmlDeviceGetCurrentClocksThrottleReasons(const Handle* handle, unsigned long long* reasons);

Return nvmlDeviceGetComputeRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos);
Return nvmlDeviceGetComputeRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetComputeRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetGraphicsRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos);
Return nvmlDeviceGetGraphicsRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetGraphicsRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetMPSComputeRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos);
Return nvmlDeviceGetMPSComputeRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetMPSComputeRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos);
Return nvmlDeviceGetProcessUtilization(const Handle* handle, ProcessUtilizationSample* samples, unsigned* count,
                                       unsigned long long last_seen);
// These two answer "not supported". Clients tell the drivers' layouts apart by their presence.
Return nvmlDeviceGetConfComputeMemSizeInfo(const Handle* handle, void* info);
Return nvmlDeviceGetRunningProcessDetailList(const Handle* handle, void* list);

Return nvmlDeviceGetMigMode(const Handle* handle, unsigned* current, unsigned* pending);
Return nvmlDeviceGetMaxMigDeviceCount(const Handle* handle, unsigned* count);
Return nvmlDeviceGetMigDeviceHandleByIndex(const Handle* handle, unsigned index, const Handle** slice);
Return nvmlDeviceIsMigDeviceHandle(const Handle* handle, unsigned* is_slice);
Return nvmlDeviceGetGpuInstanceId(const Handle* handle, unsigned* id);
Return nvmlDeviceGetComputeInstanceId(const Handle* handle, unsigned* id);
Return nvmlDeviceGetAttributes_v2(const Handle* handle, DeviceAttributes* attributes);

Return nvmlGpmQueryDeviceSupport(const Handle* handle, GpmSupport* support);
Return nvmlGpmSampleAlloc(Counters** sample);
Return nvmlGpmSampleFree(Counters* sample);
Return nvmlGpmSampleGet(const Handle* handle, Counters* sample);
Return nvmlGpmMigSampleGet(const Handle* handle, unsigned instance, Counters* sample);
Return nvmlGpmMetricsGet(GpmMetricsGet* request);

Return nvmlDeviceGetSupportedEventTypes(const Handle* handle, unsigned long long* types);
Return nvmlEventSetCreate(EventSet** set);
Return nvmlEventSetFree(EventSet* set);
Return nvmlDeviceRegisterEvents(const Handle* handle, unsigned long long types, EventSet* set);
Return nvmlEventSetWait_v2(EventSet* set, EventData* data, unsigned timeout_ms);

}  // namespace gauger::sim::nvml
