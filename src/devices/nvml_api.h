#pragma once

#include "devices/library.h"
#include "devices/nvml_constants.h"

// The part of NVIDIA's C interface that we use. tests/system/test_nvml_header.py compares it with nvml.h.
namespace gauger::devices::nvml {

using Device = struct OpaqueDevice*;
using GpmSample = struct OpaqueGpmSample*;
using EventSet = struct OpaqueEventSet*;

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
  GpmMetricId metric_id;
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

struct FieldValue {
  FieldId field_id;
  unsigned scope_id;
  long long timestamp, latency_usec;
  ValueType value_type;
  int nvml_return;
  // A union, to be read as `value_type` says.
  unsigned char value[8];
};

struct Bar1Memory {
  unsigned long long bar1_total, bar1_free, bar1_used;
};

struct EventData {
  Device device;
  unsigned long long event_type, event_data;
  unsigned gpu_instance_id, compute_instance_id;
};

struct GridLicenseExpiry {
  unsigned year;
  unsigned short month, day, hour, min, sec;
  unsigned char status;
};

struct GridLicensableFeature {
  int feature_code;
  unsigned feature_state;
  char license_info[128], product_name[128];
  unsigned feature_enabled;
  GridLicenseExpiry license_expiry;
};

struct GridLicensableFeatures {
  int is_grid_license_supported;
  unsigned licensable_features_count;
  GridLicensableFeature grid_licensable_features[3];
};

struct UnrepairableMemoryStatusV1 {
  unsigned b_unrepairable_memory;
};

struct GpuFabricInfo {
  unsigned char cluster_uuid[16];
  int status;
  unsigned clique_id;
  GpuFabricState state;
};

// Version 2 is the same without the last member.
struct GpuFabricInfoV3 {
  unsigned version = version_of<GpuFabricInfoV3>(3);
  unsigned char cluster_uuid[16];
  int status;
  unsigned clique_id;
  GpuFabricState state;
  unsigned health_mask;
  unsigned char health_summary;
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

  Function<Device, int, FieldValue*> field_values{library, "nvmlDeviceGetFieldValues"};
  Function<Device, ClockType, unsigned*> clock{library, "nvmlDeviceGetClockInfo"};
  Function<Device, unsigned*> performance_state{library, "nvmlDeviceGetPerformanceState"};
  Function<Device, unsigned*> fan_speed{library, "nvmlDeviceGetFanSpeed"};
  Function<Device, unsigned*> power_limit{library, "nvmlDeviceGetEnforcedPowerLimit"};
  Function<Device, unsigned*, unsigned*> encoder{library, "nvmlDeviceGetEncoderUtilization"};
  Function<Device, unsigned*, unsigned*> decoder{library, "nvmlDeviceGetDecoderUtilization"};
  Function<Device, Bar1Memory*> bar1{library, "nvmlDeviceGetBAR1MemoryInfo"};
  Function<Device, unsigned*> pcie_generation{library, "nvmlDeviceGetCurrPcieLinkGeneration"};
  Function<Device, unsigned*> pcie_width{library, "nvmlDeviceGetCurrPcieLinkWidth"};
  Function<Device, PcieUtil, unsigned*> pcie_throughput{library, "nvmlDeviceGetPcieThroughput"};

  Function<Device, Brand*> brand{library, "nvmlDeviceGetBrand"};
  Function<Device, DeviceArch*> architecture{library, "nvmlDeviceGetArchitecture"};
  Function<Device, char*, unsigned> serial{library, "nvmlDeviceGetSerial"};
  Function<Device, char*, unsigned> vbios_version{library, "nvmlDeviceGetVbiosVersion"};
  Function<Device, char*, unsigned> inforom_version{library, "nvmlDeviceGetInforomImageVersion"};
  Function<Device, ClockType, unsigned*> max_clock{library, "nvmlDeviceGetMaxClockInfo"};
  Function<Device, unsigned*> default_power_limit{library, "nvmlDeviceGetPowerManagementDefaultLimit"};
  Function<Device, unsigned*> pcie_max_generation{library, "nvmlDeviceGetMaxPcieLinkGeneration"};
  Function<Device, unsigned*> pcie_max_width{library, "nvmlDeviceGetMaxPcieLinkWidth"};
  Function<Device, unsigned, unsigned long*> cpu_affinity{library, "nvmlDeviceGetCpuAffinity"};
  Function<Device, unsigned, unsigned long*, unsigned> memory_affinity{library, "nvmlDeviceGetMemoryAffinity"};
  Function<Device, Device, Topology*> common_ancestor{library, "nvmlDeviceGetTopologyCommonAncestor"};

  Function<Device, unsigned, unsigned*> link_state{library, "nvmlDeviceGetNvLinkState"};
  Function<Device, unsigned, unsigned*> link_remote_type{library, "nvmlDeviceGetNvLinkRemoteDeviceType"};
  Function<Device, unsigned, PciInfo*> link_remote_pci{library, "nvmlDeviceGetNvLinkRemotePciInfo_v2"};
  Function<Device, GpuFabricInfoV3*> fabric_v{library, "nvmlDeviceGetGpuFabricInfoV"};
  Function<Device, GpuFabricInfo*> fabric{library, "nvmlDeviceGetGpuFabricInfo"};
  Function<Device, GridLicensableFeatures*> licences{library, "nvmlDeviceGetGridLicensableFeatures_v4"};
  Function<Device, UnrepairableMemoryStatusV1*> unrepairable{library, "nvmlDeviceGetUnrepairableMemoryFlag_v1"};
  Function<Device, int, unsigned*, unsigned long long*, unsigned long long*> retired_pages{
      library, "nvmlDeviceGetRetiredPages_v2"};
  Function<Device> validate_inforom{library, "nvmlDeviceValidateInforom"};

  Function<Device, unsigned long long*> event_types{library, "nvmlDeviceGetSupportedEventTypes"};
  Function<EventSet*> event_set_create{library, "nvmlEventSetCreate"};
  Function<Device, unsigned long long, EventSet> register_events{library, "nvmlDeviceRegisterEvents"};
  Function<EventSet, EventData*, unsigned> event_set_wait{library, "nvmlEventSetWait_v2"};
  Function<EventSet> event_set_free{library, "nvmlEventSetFree"};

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
  Function<Device, GpmSample> gpm_sample{library, "nvmlGpmSampleGet"};
  Function<Device, unsigned, GpmSample> gpm_mig_sample{library, "nvmlGpmMigSampleGet"};
  Function<GpmMetricsGet*> gpm_metrics{library, "nvmlGpmMetricsGet"};
};

}  // namespace gauger::devices::nvml
