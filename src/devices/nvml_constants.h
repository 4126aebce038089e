#pragma once

// The constants of nvml.h that we use. tests/system/test_nvml_header.py finds each there by its name.
namespace gauger::devices::nvml {

enum Code : int {
  kSuccess = 0,
  kUninitialized = 1,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNoPermission = 4,
  kNotFound = 6,
  kInsufficientSize = 7,
  kDriverNotLoaded = 9,
  kTimeout = 10,
  kFunctionNotFound = 13,
  kCorruptedInforom = 14,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kLibRmVersionMismatch = 18,
  kNoData = 21,
  kArgumentVersionMismatch = 25,
  kDeprecated = 26,
  kGpuNotFound = 28,
};

// None is from 251 to 273, which were renumbered within driver branch 580.
enum class FieldId : unsigned {
  kEccSbeVolTotal = 3,
  kEccDbeVolTotal = 4,
  kEccSbeAggTotal = 5,
  kEccDbeAggTotal = 6,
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
  kNvlinkCountMalformedPacketErrors = 206,
  kNvlinkCountBufferOverrunErrors = 207,
  kNvlinkCountRcvErrors = 208,
  kNvlinkCountRcvRemoteErrors = 209,
  kNvlinkCountRcvGeneralErrors = 210,
  kNvlinkCountLocalLinkIntegrityErrors = 211,
  kNvlinkCountXmitDiscards = 212,
  kNvlinkCountLinkRecoverySuccessfulEvents = 213,
  kNvlinkCountLinkRecoveryFailedEvents = 214,
  kNvlinkCountEffectiveErrors = 219,
  kNvlinkCountEffectiveBer = 220,
  kNvlinkCountSymbolErrors = 221,
  kNvlinkCountSymbolBer = 222,
  kGetGpuRecoveryAction = 230,
};

enum class ValueType : int {
  kDouble = 0,
  kUnsignedInt = 1,
  kUnsignedLong = 2,
  kUnsignedLongLong = 3,
  kSignedLongLong = 4,
  kSignedInt = 5,
  kUnsignedShort = 6,
};

enum class GpmMetricId : unsigned {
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

enum class ClockType : int { kSm = 1, kMem = 2, kVideo = 3 };
enum class PcieUtil : int { kTxBytes = 0, kRxBytes = 1 };
enum class Topology : int { kInternal = 0, kSingle = 10, kMultiple = 20, kHostbridge = 30, kNode = 40, kSystem = 50 };
enum class GpuFabricState : unsigned char { kNotSupported = 0, kNotStarted = 1, kInProgress = 2, kCompleted = 3 };

enum class Brand : int {
  kQuadro = 1,
  kTesla = 2,
  kNvs = 3,
  kGrid = 4,
  kGeforce = 5,
  kTitan = 6,
  kNvidiaVapps = 7,
  kNvidiaVpc = 8,
  kNvidiaVcs = 9,
  kNvidiaVws = 10,
  kNvidiaCloudGaming = 11,
  kQuadroRtx = 12,
  kNvidiaRtx = 13,
  kNvidia = 14,
  kGeforceRtx = 15,
  kTitanRtx = 16,
};

enum class DeviceArch : unsigned {
  kKepler = 2,
  kMaxwell = 3,
  kPascal = 4,
  kVolta = 5,
  kTuring = 6,
  kAmpere = 7,
  kAda = 8,
  kHopper = 9,
  kBlackwell = 10,
  kRubin = 13,
};

// Where each part of the fabric's health mask starts.
enum class GpuFabricHealthMaskShift : unsigned {
  kDegradedBw = 0,
  kRouteRecovery = 2,
  kRouteUnhealthy = 4,
  kAccessTimeoutRecovery = 6,
  kIncorrectConfiguration = 8,
};
// The first four parts are flags of one width, with one value for "true".
inline constexpr unsigned kFabricFlagWidth = 0x3;
inline constexpr unsigned kFabricFlagTrue = 1;
inline constexpr unsigned kGpuFabricHealthMaskWidthIncorrectConfiguration = 0xf;
inline constexpr unsigned kGpuFabricHealthMaskIncorrectConfigurationNone = 1;
inline constexpr unsigned kGpuFabricInfoV2 = 36 | 2 << 24;

inline constexpr unsigned long long kValueNotAvailable = ~0ULL;
inline constexpr unsigned kTextSize = 96;
inline constexpr unsigned kMigEnabled = 1;
inline constexpr int kGpuSensor = 0;
// The power cap, the hardware's slowdown, both thermal slowdowns and the power brake.
inline constexpr unsigned long long kThrottlingReasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
inline constexpr unsigned kGpmVersion = 1;
// The request grows from header to header (477 entries in CUDA 13.5) with no change of version, so leave room.
inline constexpr unsigned kGpmMetricRoom = 1024;
inline constexpr unsigned kMaxGpuPerfPstates = 16;
inline constexpr unsigned kAffinityScopeNode = 0;
inline constexpr int kPageRetirementCauseDoubleBitEccError = 1;
inline constexpr unsigned long long kEventTypeXidCriticalError = 0x8;
inline constexpr unsigned kFeatureEnabled = 1;
inline constexpr unsigned kNvlinkMaxLinks = 36;
inline constexpr unsigned kNvlinkDeviceTypeSwitch = 2;
inline constexpr unsigned kNvlinkBerMantissaShift = 8;
inline constexpr unsigned kNvlinkBerMantissaWidth = 0xf;
inline constexpr unsigned kNvlinkBerExpWidth = 0xff;

}  // namespace gauger::devices::nvml
