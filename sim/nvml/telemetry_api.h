#pragma once

#include "sim/nvml/api.h"
#include "sim/nvml/enums.h"

// NVIDIA's C interface for a GPU's facts, telemetry, errors and links. tests/system/test_stand_in.py compares it
// with nvml.h.
namespace gauger::sim::nvml {

inline constexpr unsigned kFabricInfoVersion2 = 0x02000024;
inline constexpr unsigned kFabricInfoVersion3 = 0x03000028;
inline constexpr unsigned long long kReasonSwPowerCap = 0x4;
// The later architectures follow it in order.
inline constexpr unsigned kArchitectureKepler = 2;
inline constexpr unsigned kFeatureVgpu = 1;
inline constexpr unsigned kScopeSocket = 1;
inline constexpr unsigned kBerMantissaShift = 8;

struct BAR1Memory {
  unsigned long long bar1Total;
  unsigned long long bar1Free;
  unsigned long long bar1Used;
};

struct FieldValue {
  Field fieldId;
  unsigned scopeId;
  long long timestamp;
  long long latencyUsec;
  ValueType valueType;
  Return nvmlReturn;
  // A union, of which `valueType` names the member.
  unsigned char value[8];
};

struct GridLicenseExpiry {
  unsigned year;
  unsigned short month, day, hour, min, sec;
  unsigned char status;
};

struct GridLicensableFeature {
  int featureCode;
  unsigned featureState;
  char licenseInfo[128];
  char productName[128];
  unsigned featureEnabled;
  GridLicenseExpiry licenseExpiry;
};

struct GridLicensableFeatures {
  int isGridLicenseSupported;
  unsigned licensableFeaturesCount;
  GridLicensableFeature gridLicensableFeatures[3];
};

struct UnrepairableMemoryStatus {
  unsigned bUnrepairableMemory;
};

struct GpuFabricInfo {
  unsigned char clusterUuid[16];
  Return status;
  unsigned cliqueId;
  ProbeState state;
};

// Version 2 ends before the summary.
struct GpuFabricInfoV3 {
  unsigned version;
  unsigned char clusterUuid[16];
  Return status;
  unsigned cliqueId;
  ProbeState state;
  unsigned healthMask;
  FabricSummary healthSummary;
};

Return nvmlDeviceGetBrand(const Handle* handle, Brand* brand);
Return nvmlDeviceGetArchitecture(const Handle* handle, unsigned* architecture);
Return nvmlDeviceGetSerial(const Handle* handle, char* serial, unsigned length);
Return nvmlDeviceGetVbiosVersion(const Handle* handle, char* version, unsigned length);
Return nvmlDeviceGetInforomImageVersion(const Handle* handle, char* version, unsigned length);
Return nvmlDeviceValidateInforom(const Handle* handle);
Return nvmlDeviceGetMaxClockInfo(const Handle* handle, ClockType type, unsigned* megahertz);
Return nvmlDeviceGetPowerManagementDefaultLimit(const Handle* handle, unsigned* milliwatts);
Return nvmlDeviceGetMaxPcieLinkGeneration(const Handle* handle, unsigned* generation);
Return nvmlDeviceGetMaxPcieLinkWidth(const Handle* handle, unsigned* lanes);
Return nvmlDeviceGetGridLicensableFeatures_v4(const Handle* handle, GridLicensableFeatures* features);

Return nvmlDeviceGetClockInfo(const Handle* handle, ClockType type, unsigned* megahertz);
Return nvmlDeviceGetPerformanceState(const Handle* handle, int* state);
Return nvmlDeviceGetFanSpeed(const Handle* handle, unsigned* percent);
Return nvmlDeviceGetEnforcedPowerLimit(const Handle* handle, unsigned* milliwatts);
Return nvmlDeviceGetPowerManagementLimit(const Handle* handle, unsigned* milliwatts);
Return nvmlDeviceGetEncoderUtilization(const Handle* handle, unsigned* percent, unsigned* period_us);
Return nvmlDeviceGetDecoderUtilization(const Handle* handle, unsigned* percent, unsigned* period_us);
Return nvmlDeviceGetBAR1MemoryInfo(const Handle* handle, BAR1Memory* memory);
Return nvmlDeviceGetCurrPcieLinkGeneration(const Handle* handle, unsigned* generation);
Return nvmlDeviceGetCurrPcieLinkWidth(const Handle* handle, unsigned* lanes);
Return nvmlDeviceGetPcieThroughput(const Handle* handle, PcieCounter counter, unsigned* kilobytes_per_second);

Return nvmlDeviceGetPcieReplayCounter(const Handle* handle, unsigned* replays);
Return nvmlDeviceGetTotalEccErrors(const Handle* handle, MemoryError type, EccCounter counter,
                                   unsigned long long* errors);
Return nvmlDeviceGetRetiredPages_v2(const Handle* handle, RetirementCause cause, unsigned* count,
                                    unsigned long long* addresses, unsigned long long* timestamps);
Return nvmlDeviceGetRetiredPagesPendingStatus(const Handle* handle, int* pending);
Return nvmlDeviceGetRemappedRows(const Handle* handle, unsigned* correctable, unsigned* uncorrectable,
                                 unsigned* pending, unsigned* failed);
Return nvmlDeviceGetUnrepairableMemoryFlag_v1(const Handle* handle, UnrepairableMemoryStatus* status);
Return nvmlDeviceGetFieldValues(const Handle* handle, int count, FieldValue* values);

Return nvmlDeviceGetTopologyCommonAncestor(const Handle* handle, const Handle* other, TopologyLevel* level);
Return nvmlDeviceGetCpuAffinity(const Handle* handle, unsigned words, unsigned long* mask);
Return nvmlDeviceGetMemoryAffinity(const Handle* handle, unsigned words, unsigned long* mask, unsigned scope);
Return nvmlDeviceGetNumaNodeId(const Handle* handle, unsigned* node);
Return nvmlDeviceGetNvLinkState(const Handle* handle, unsigned link, int* active);
Return nvmlDeviceGetNvLinkRemoteDeviceType(const Handle* handle, unsigned link, LinkEnd* type);
Return nvmlDeviceGetNvLinkRemotePciInfo_v2(const Handle* handle, unsigned link, PciInfo* pci);
Return nvmlDeviceGetGpuFabricInfo(const Handle* handle, GpuFabricInfo* info);
Return nvmlDeviceGetGpuFabricInfoV(const Handle* handle, GpuFabricInfoV3* info);

}  // namespace gauger::sim::nvml
