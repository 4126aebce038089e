#pragma once

// NVIDIA's numbers. Each is named as in nvml.h, less the prefix above its list, by which
// tests/system/test_stand_in.py finds it there.
namespace gauger::sim::nvml {

// NVML_FI_DEV_
enum class Field : unsigned {
  kEccCurrent = 1,
  kEccSbeVolTotal = 3,
  kEccDbeVolTotal = 4,
  kEccSbeAggTotal = 5,
  kEccDbeAggTotal = 6,
  kEccSbeVolDev = 11,
  kEccDbeVolDev = 12,
  kEccSbeAggDev = 22,
  kEccDbeAggDev = 23,
  kRetiredSbe = 29,
  kRetiredDbe = 30,
  kRetiredPending = 31,
  kNvlinkCrcFlitErrorCountTotal = 38,
  kNvlinkCrcDataErrorCountTotal = 45,
  kNvlinkReplayErrorCountTotal = 52,
  kNvlinkRecoveryErrorCountTotal = 59,
  kPerfPolicyPower = 74,
  kPerfPolicyThermal = 75,
  kPerfPolicySyncBoost = 76,
  kPerfPolicyBoardLimit = 77,
  kPerfPolicyLowUtilization = 78,
  kPerfPolicyReliability = 79,
  kMemoryTemp = 82,
  kTotalEnergyConsumption = 83,
  kNvlinkLinkCount = 91,
  kPcieReplayCounter = 94,
  kNvlinkThroughputDataTx = 138,
  kNvlinkThroughputDataRx = 139,
  kRemappedCor = 142,
  kRemappedUnc = 143,
  kRemappedPending = 144,
  kRemappedFailure = 145,
  kNvswitchConnectedLinkCount = 147,
  kNvlinkErrorDlReplay = 161,
  kNvlinkErrorDlRecovery = 162,
  kNvlinkErrorDlCrc = 163,
  kNvlinkGetState = 165,
  kPowerInstant = 186,
  kPowerDefaultLimit = 189,
  kPowerCurrentLimit = 190,
  kNvlinkCountMalformedPacketErrors = 206,
  kNvlinkCountBufferOverrunErrors = 207,
  kNvlinkCountRcvErrors = 208,
  kNvlinkCountRcvRemoteErrors = 209,
  kNvlinkCountRcvGeneralErrors = 210,
  kNvlinkCountLocalLinkIntegrityErrors = 211,
  kNvlinkCountXmitDiscards = 212,
  kNvlinkCountLinkRecoverySuccessfulEvents = 213,
  kNvlinkCountLinkRecoveryFailedEvents = 214,
  kNvlinkCountLinkRecoveryEvents = 215,
  kNvlinkCountEffectiveErrors = 219,
  kNvlinkCountEffectiveBer = 220,
  kNvlinkCountSymbolErrors = 221,
  kNvlinkCountSymbolBer = 222,
  kGetGpuRecoveryAction = 230,
};

// NVML_VALUE_TYPE_
enum class ValueType : int {
  kUnsignedInt = 1,
  kUnsignedLongLong = 3,
};

// NVML_GPM_METRIC_
enum class Metric : unsigned {
  kGraphicsUtil = 1,
  kSmUtil = 2,
  kSmOccupancy = 3,
  kAnyTensorUtil = 5,
  kDramBwUtil = 10,
  kFp64Util = 11,
  kFp32Util = 12,
  kFp16Util = 13,
  kPcieTxPerSec = 20,
  kPcieRxPerSec = 21,
  kNvlinkTotalRxPerSec = 60,
  kNvlinkTotalTxPerSec = 61,
};

// NVML_CLOCK_
enum class ClockType : int {
  kGraphics = 0,
  kSm = 1,
  kMem = 2,
  kVideo = 3,
};

// NVML_BRAND_
enum class Brand : int {
  kTesla = 2,
  kGeforce = 5,
  kNvidiaRtx = 13,
  kNvidia = 14,
};

// NVML_PCIE_UTIL_
enum class PcieCounter : int {
  kTxBytes = 0,
  kRxBytes = 1,
};

// NVML_PAGE_RETIREMENT_CAUSE_
enum class RetirementCause : int {
  kMultipleSingleBitEccErrors = 0,
  kDoubleBitEccError = 1,
};

// NVML_MEMORY_ERROR_TYPE_
enum class MemoryError : int {
  kCorrected = 0,
  kUncorrected = 1,
};

// NVML_
enum class EccCounter : int {
  kVolatileEcc = 0,
  kAggregateEcc = 1,
};

// NVML_TOPOLOGY_
enum class TopologyLevel : int {
  kInternal = 0,
  kSingle = 10,
  kMultiple = 20,
  kHostbridge = 30,
  kNode = 40,
  kSystem = 50,
};

// NVML_NVLINK_DEVICE_TYPE_
enum class LinkEnd : int {
  kGpu = 0,
  kSwitch = 2,
};

// NVML_GPU_FABRIC_STATE_
enum class ProbeState : unsigned char {
  kNotStarted = 1,
  kInProgress = 2,
  kCompleted = 3,
};

// NVML_GPU_FABRIC_HEALTH_SUMMARY_
enum class FabricSummary : unsigned char {
  kHealthy = 1,
  kUnhealthy = 2,
  kLimitedCapacity = 3,
};

// NVML_GPU_FABRIC_HEALTH_MASK_
enum class FabricMask : unsigned {
  kDegradedBwTrue = 1,
  kDegradedBwFalse = 2,
  kShiftDegradedBw = 0,
  kShiftRouteRecovery = 2,
  kShiftRouteUnhealthy = 4,
  kShiftAccessTimeoutRecovery = 6,
  kShiftIncorrectConfiguration = 8,
  kIncorrectConfigurationNone = 1,
  kIncorrectConfigurationNoPartition = 4,
};

}  // namespace gauger::sim::nvml
