#pragma once

#include "devices/library.h"

// The part of NVIDIA's C interface that we use. tests/system/test_nvml_header.py compares it with nvml.h.
namespace gauger::devices::nvml {

enum Code : int {
  kSuccess = 0,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNoPermission = 4,
  kNotFound = 6,
  kInsufficientSize = 7,
  kDriverNotLoaded = 9,
  kFunctionNotFound = 13,
  kCorruptedInforom = 14,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kLibRmVersionMismatch = 18,
  kNoData = 21,
  kArgumentVersionMismatch = 25,
  kDeprecated = 26,
};

inline constexpr unsigned long long kValueNotAvailable = ~0ULL;
inline constexpr unsigned kTextSize = 96;
inline constexpr unsigned kMigEnabled = 1;
inline constexpr int kGpuSensor = 0;
// The power cap, the hardware's slowdown, both thermal slowdowns and the power brake.
inline constexpr unsigned long long kThrottlingReasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
inline constexpr unsigned kGpmVersion = 1;
inline constexpr unsigned kGpmGraphicsUtil = 1;
// The request grows from header to header (477 entries in CUDA 13.5) with no change of version, so leave room.
inline constexpr unsigned kGpmMetricRoom = 1024;

using Device = struct OpaqueDevice*;
using GpmSample = struct OpaqueGpmSample*;

template <class Structure>
constexpr unsigned version_of(unsigned number) {
  return static_cast<unsigned>(sizeof(Structure)) | number << 24;
}

struct PciInfo {
  char bus_id_legacy[16];
  unsigned domain, bus, device, pci_device_id, pci_sub_system_id;
  char bus_id[32];
};

struct Memory {
  unsigned long long total, free, used;
};

struct MemoryV2 {
  unsigned version = version_of<MemoryV2>(2);
  unsigned long long total, reserved, free, used;
};

struct Utilization {
  unsigned gpu, memory;
};

struct Temperature {
  unsigned version = version_of<Temperature>(1);
  int sensor_type = kGpuSensor;
  int temperature;
};

// Every later layout begins as this one does.
struct ProcessInfoV1 {
  unsigned pid;
  unsigned long long used_gpu_memory;
};

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_gpu_memory;
  unsigned gpu_instance_id, compute_instance_id;
};

// Drivers 535.43 to 535.86 added a member to ProcessInfo without renaming the functions.
inline constexpr std::size_t kEarlyR535ProcessInfoSize = 32;

struct ProcessUtilizationSample {
  unsigned pid;
  unsigned long long time_stamp;
  unsigned sm_util, mem_util, enc_util, dec_util;
};

struct DeviceAttributes {
  unsigned multiprocessor_count;
  unsigned shared_copy_engine_count, shared_decoder_count, shared_encoder_count, shared_jpeg_count, shared_ofa_count;
  unsigned gpu_instance_slice_count, compute_instance_slice_count;
  unsigned long long memory_size_mb;
};

struct GpmSupport {
  unsigned version = kGpmVersion;
  unsigned is_supported_device;
};

struct GpmMetric {
  unsigned metric_id;
  int nvml_return;
  double value;
  char* metric_info[3];
};

struct GpmMetricsGet {
  unsigned version = kGpmVersion;
  unsigned num_metrics;
  GpmSample sample1, sample2;
  GpmMetric metrics[kGpmMetricRoom];
};

template <class... Parameters>
using Function = Symbol<kFunctionNotFound, Parameters...>;

// One list of processes, in each of its versions.
struct ProcessList {
  Function<Device, unsigned*, ProcessInfo*> v3, v2;
  Function<Device, unsigned*, ProcessInfoV1*> v1;
};

struct Api {
  Library library;

  Function<> init{library, "nvmlInit_v2"};
  Function<char*, unsigned> driver_version{library, "nvmlSystemGetDriverVersion"};
  Function<unsigned*> count{library, "nvmlDeviceGetCount_v2"};
  Function<unsigned, Device*> handle_by_index{library, "nvmlDeviceGetHandleByIndex_v2"};

  Function<Device, char*, unsigned> uuid{library, "nvmlDeviceGetUUID"};
  Function<Device, char*, unsigned> name{library, "nvmlDeviceGetName"};
  Function<Device, unsigned*> index{library, "nvmlDeviceGetIndex"};
  Function<Device, unsigned*> minor_number{library, "nvmlDeviceGetMinorNumber"};
  Function<Device, PciInfo*> pci_info{library, "nvmlDeviceGetPciInfo_v3"};

  Function<Device, MemoryV2*> memory_v2{library, "nvmlDeviceGetMemoryInfo_v2"};
  Function<Device, Memory*> memory{library, "nvmlDeviceGetMemoryInfo"};
  Function<Device, Utilization*> utilization{library, "nvmlDeviceGetUtilizationRates"};
  Function<Device, unsigned*> power{library, "nvmlDeviceGetPowerUsage"};
  Function<Device, unsigned long long*> energy{library, "nvmlDeviceGetTotalEnergyConsumption"};
  Function<Device, Temperature*> temperature_v{library, "nvmlDeviceGetTemperatureV"};
  Function<Device, int, unsigned*> temperature{library, "nvmlDeviceGetTemperature"};
  Function<Device, unsigned long long*> event_reasons{library, "nvmlDeviceGetCurrentClocksEventReasons"};
  Function<Device, unsigned long long*> throttle_reasons{library, "nvmlDeviceGetCurrentClocksThrottleReasons"};

  ProcessList compute{{library, "nvmlDeviceGetComputeRunningProcesses_v3"},
                      {library, "nvmlDeviceGetComputeRunningProcesses_v2"},
                      {library, "nvmlDeviceGetComputeRunningProcesses"}};
  ProcessList graphics{{library, "nvmlDeviceGetGraphicsRunningProcesses_v3"},
                       {library, "nvmlDeviceGetGraphicsRunningProcesses_v2"},
                       {library, "nvmlDeviceGetGraphicsRunningProcesses"}};
  ProcessList mps{{library, "nvmlDeviceGetMPSComputeRunningProcesses_v3"},
                  {library, "nvmlDeviceGetMPSComputeRunningProcesses_v2"},
                  {library, "nvmlDeviceGetMPSComputeRunningProcesses"}};
  // The first of these came with the longer layout, and the second with its withdrawal.
  bool early_r535 = library.find("nvmlDeviceGetConfComputeMemSizeInfo") != nullptr &&
                    library.find("nvmlDeviceGetRunningProcessDetailList") == nullptr;
  Function<Device, ProcessUtilizationSample*, unsigned*, unsigned long long> process_utilization{
      library, "nvmlDeviceGetProcessUtilization"};

  Function<Device, unsigned*, unsigned*> mig_mode{library, "nvmlDeviceGetMigMode"};
  Function<Device, unsigned*> max_mig_count{library, "nvmlDeviceGetMaxMigDeviceCount"};
  Function<Device, unsigned, Device*> mig_handle{library, "nvmlDeviceGetMigDeviceHandleByIndex"};
  Function<Device, unsigned*> gpu_instance_id{library, "nvmlDeviceGetGpuInstanceId"};
  Function<Device, DeviceAttributes*> attributes{library, "nvmlDeviceGetAttributes_v2"};

  Function<Device, GpmSupport*> gpm_support{library, "nvmlGpmQueryDeviceSupport"};
  Function<GpmSample*> gpm_alloc{library, "nvmlGpmSampleAlloc"};
  Function<GpmSample> gpm_free{library, "nvmlGpmSampleFree"};
  Function<Device, unsigned, GpmSample> gpm_mig_sample{library, "nvmlGpmMigSampleGet"};
  Function<GpmMetricsGet*> gpm_metrics{library, "nvmlGpmMetricsGet"};
};

}  // namespace gauger::devices::nvml
