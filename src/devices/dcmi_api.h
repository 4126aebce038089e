#pragma once

#include <cstdint>

#include "devices/library.h"

// The part of Huawei's C interface that we use.
namespace gauger::devices::dcmi {

enum Code : int {
  kSuccess = 0,
  kInvalidParameter = -8001,
  kNotPermitted = -8002,
  kInternal = -8005,
  kNoSuchDevice = -8008,
  kNotReady = -8012,
  kNotInContainer = -8013,
  kOccupied = -8020,
  kNotSupported = -8255,
};

constexpr bool is_unsupported(int code) {
  return code == kNotSupported || code == kNotInContainer || code == kNotPermitted;
}

enum Die : int { kNDie = 0, kVDie = 1, kDDie = 2 };
enum Frequency : int { kAiCoreNow = 7, kAiCoreRated = 9 };
enum MemoryKind : int { kDdr = 0, kHbm = 2 };
enum VnpuQuery : unsigned { kDescribeVnpu = 0, kListVnpus = 1, kVnpuActivity = 5 };

inline constexpr int kVnpuCommand = 52;
inline constexpr int kAiCoreUtilization = 2;
inline constexpr int kDdrBandwidth = 5;
inline constexpr int kMostErrorCodes = 128;
inline constexpr unsigned kHealthAbsent = 0xFFFFFFFF;
inline constexpr int kMostCards = 64;
inline constexpr int kMostChipsOnCard = 4;
inline constexpr std::uint64_t kKibibyte = 1024;
inline constexpr std::uint64_t kMebibyte = 1024 * kKibibyte;

// Structures grow between drivers and have no version, so those that the driver fills blindly end in spare room.
using Spare = unsigned char[256];

struct ChipInfo {
  char type[32], name[32], version[32];
  unsigned aicore_count;
  Spare spare;
};

struct DieId {
  unsigned words[5];
  Spare spare;
};

struct PcieInfo {
  unsigned ids[4];
  unsigned domain, bus, device, function;
  Spare spare;
};

struct DdrInfo {
  std::uint64_t size_mib, available_mib;
  unsigned frequency_mhz;
  unsigned char rest[92];
  Spare spare;
};

struct HbmInfo {
  std::uint64_t size_mib;
  unsigned frequency_mhz;
  std::uint64_t used_mib;
  int celsius;
  unsigned bandwidth_percent;
  Spare spare;
};
static_assert(offsetof(HbmInfo, spare) == 32);

struct EccInfo {
  struct Counts {
    unsigned single_bit, double_bit;
  };

  int enabled;
  Counts current, lifetime, isolated_pages, pages_to_isolate;
  Spare spare;
};
static_assert(offsetof(EccInfo, spare) == 36);

struct ProcessMemory {
  int pid;
  std::uint64_t bytes;
};

struct ComputingResource {
  float ai_cores;
  unsigned char before_memory[20];
  std::uint64_t memory_mib;
  unsigned char before_activity[28];
  unsigned utilization_percent;
  std::uint64_t memory_total_kib, memory_free_kib;
  unsigned char rest[72];
};

// The driver is told the size of these two, and checks it.
struct VnpuList {
  unsigned count;
  unsigned ids[32];
  unsigned char before_computing[76];
  ComputingResource computing;
};
static_assert(sizeof(VnpuList) == 360 && offsetof(VnpuList, computing) == 208);

struct VnpuInfo {
  unsigned id;
  alignas(8) char profile[16];
  unsigned status, is_container_used;
  unsigned char before_computing[80];
  ComputingResource computing;
};
static_assert(sizeof(VnpuInfo) == 264 && offsetof(VnpuInfo, computing.utilization_percent) == 172);

template <class... Parameters>
using Function = Symbol<kNotSupported, Parameters...>;

// The `dcmi_` calls name a chip by its card and its place there. The `dcmiv2_` calls have one number, kept in `card`.
struct Address {
  int card = 0;
  int chip = 0;
  bool v2 = false;

  bool operator==(const Address&) const = default;
};

// A call about one chip, in both families.
template <class... Parameters>
class ChipFunction {
 public:
  ChipFunction(const Library& library, const char* v1, const char* v2) : v1_(library, v1), v2_(library, v2) {}

  int operator()(const Address& at, Parameters... arguments) const {
    return at.v2 ? v2_(at.card, arguments...) : v1_(at.card, at.chip, arguments...);
  }

 private:
  Function<int, int, Parameters...> v1_;
  Function<int, Parameters...> v2_;
};

struct Api {
  Library library;

  Function<> init{library, "dcmi_init"};
  Function<char*, unsigned> driver_version{library, "dcmi_get_driver_version"};
  Function<int*, int*, int> card_list{library, "dcmi_get_card_list"};
  Function<int, int*> chips_on_card{library, "dcmi_get_device_num_in_card"};
  Function<int*, int, int> logic_id{library, "dcmi_get_device_logic_id"};
  Function<unsigned, unsigned*> physical_id{library, "dcmi_get_device_phyid_from_logicid"};
  Function<int, int, ChipInfo*> old_chip_info{library, "dcmi_get_device_chip_info"};
  Function<int, int, DdrInfo*> ddr{library, "dcmi_get_device_memory_info_v3"};
  Function<int, int*> card_power{library, "dcmi_mcu_get_power_info"};
  Function<int, int, int*> get_sharing{library, "dcmi_get_device_share_enable"};
  Function<int, int, int> set_sharing{library, "dcmi_set_device_share_enable"};
  Function<int, int, unsigned> destroy_vnpu{library, "dcmi_set_destroy_vdevice"};

  Function<> v2_init{library, "dcmiv2_init"};
  Function<char*, int> v2_version{library, "dcmiv2_get_dcmi_version"};
  Function<int*, int*, int> v2_device_list{library, "dcmiv2_get_device_list"};
  Function<unsigned, unsigned*> v2_physical_id{library, "dcmiv2_get_chip_phy_id_by_dev_id"};

  ChipFunction<ChipInfo*> chip_info{library, "dcmi_get_device_chip_info_v2", "dcmiv2_get_device_chip_info"};
  ChipFunction<int, DieId*> die{library, "dcmi_get_device_die_v2", "dcmiv2_get_device_die_id"};
  ChipFunction<PcieInfo*> pcie{library, "dcmi_get_device_pcie_info_v2", "dcmiv2_get_device_pcie_info"};
  ChipFunction<unsigned*> health{library, "dcmi_get_device_health", "dcmiv2_get_device_health"};
  ChipFunction<HbmInfo*> hbm{library, "dcmi_get_device_hbm_info", "dcmiv2_get_device_hbm_info"};
  ChipFunction<int, unsigned*> utilization{library, "dcmi_get_device_utilization_rate",
                                           "dcmiv2_get_device_utilization_rate"};
  ChipFunction<int*> temperature{library, "dcmi_get_device_temperature", "dcmiv2_get_device_temperature"};
  ChipFunction<int*> power{library, "dcmi_get_device_power_info", "dcmiv2_get_device_power_info"};
  ChipFunction<int, unsigned*> frequency{library, "dcmi_get_device_frequency", "dcmiv2_get_device_frequency"};
  ChipFunction<int, EccInfo*> ecc{library, "dcmi_get_device_ecc_info", "dcmiv2_get_device_ecc_info"};
  ChipFunction<int*, unsigned*, unsigned> error_codes{library, "dcmi_get_device_errorcode_v2",
                                                      "dcmiv2_get_device_error_code_list"};
  ChipFunction<ProcessMemory*, int*> processes{library, "dcmi_get_device_resource_info",
                                               "dcmiv2_get_device_proc_mem_info"};
  ChipFunction<int, unsigned, void*, unsigned*> info{library, "dcmi_get_device_info", "dcmiv2_get_device_info"};
};

}  // namespace gauger::devices::dcmi
