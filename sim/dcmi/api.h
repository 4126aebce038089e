#pragma once

#include <cstdint>

// Huawei's C interface, as far as the stand-in offers it.
namespace gauger::sim::dcmi {

inline constexpr int kOk = 0;
inline constexpr int kBadParameter = -8001;
inline constexpr int kNoPermission = -8002;
inline constexpr int kInnerError = -8005;
inline constexpr int kBadDeviceId = -8007;
inline constexpr int kIoctlFailed = -8009;
inline constexpr int kNotReady = -8012;
inline constexpr int kDeviceOccupied = -8020;
inline constexpr int kNotSupported = -8255;

struct ChipInfo {
  char chip_type[32];
  char chip_name[32];
  char chip_ver[32];
  std::uint32_t aicore_cnt;
};

struct ChipInfoV2 {
  ChipInfo first;
  char npu_name[32];
};

struct DieId {
  std::uint32_t soc_die[5];
};

struct PcieInfo {
  std::uint32_t vendor, subvendor, device, subdevice;
  std::int32_t domain;
  std::uint32_t bus, dev, func;
  std::uint8_t reserved[32];
};

struct MemoryInfo {
  std::uint64_t memory_size, memory_available;
  std::uint32_t freq;
  std::uint64_t hugepagesize, hugepages_total, hugepages_free;
  std::uint32_t utilization;
  std::uint8_t reserved[60];
};

struct HbmInfo {
  std::uint64_t memory_size;
  std::uint32_t freq;
  std::uint64_t memory_usage;
  std::int32_t temp;
  std::uint32_t bandwidth_util_rate;
};

// The longer of its two known forms.
struct EccInfo {
  std::int32_t enable_flag;
  std::uint32_t single_bit_error_cnt, double_bit_error_cnt;
  std::uint32_t total_single_bit_error_cnt, total_double_bit_error_cnt;
  std::uint32_t single_bit_isolated_pages_cnt, double_bit_isolated_pages_cnt;
  std::uint32_t single_bit_next_isolated_pages_cnt, double_bit_next_isolated_pages_cnt;
};

struct ProcMemInfo {
  std::int32_t proc_id;
  std::uint64_t proc_mem_usage;
};

// The base, computing and media resources of a chip or a vNPU, one after the other.
struct Resources {
  std::uint64_t base[8];
  float aic, aiv;
  std::uint16_t queues[8];
  std::uint64_t memory_size;
  std::uint32_t id_counts[4];
  std::uint16_t cpus[5];
  std::uint32_t vdev_aicore_utilization;
  std::uint64_t vdev_memory_total, vdev_memory_free;
  std::uint8_t reserved[16];
  std::uint8_t media[56];
};

struct SocTotalResource {
  std::uint32_t vdev_num;
  std::uint32_t vdev_id[32];
  std::uint32_t vfg_num, vfg_bitmap;
  Resources resources;
};

struct VdevQuery {
  std::uint32_t vdev_id;
  struct {
    char name[16];
    std::uint32_t status, is_container_used, vfid, vfg_id;
    std::uint64_t container_id;
    Resources resources;
  } query_info;
};

static_assert(sizeof(ChipInfoV2) == 132 && sizeof(PcieInfo) == 64 && sizeof(MemoryInfo) == 112 &&
              sizeof(HbmInfo) == 32 && sizeof(EccInfo) == 36);
static_assert(sizeof(SocTotalResource) == 360 && sizeof(VdevQuery) == 264);

int dcmi_init();
int dcmi_get_driver_version(char* version, unsigned length);
int dcmi_get_card_list(int* count, int* cards, int length);
int dcmi_get_device_num_in_card(int card, int* count);
int dcmi_get_device_logic_id(int* logic_id, int card, int chip);
int dcmi_get_device_phyid_from_logicid(unsigned logic_id, unsigned* physical_id);
int dcmi_get_device_chip_info(int card, int chip, ChipInfo* info);
int dcmi_get_device_chip_info_v2(int card, int chip, ChipInfoV2* info);
int dcmi_get_device_die_v2(int card, int chip, int kind, DieId* die);
int dcmi_get_device_pcie_info_v2(int card, int chip, PcieInfo* info);
int dcmi_get_device_health(int card, int chip, unsigned* level);
int dcmi_get_device_errorcode_v2(int card, int chip, int* count, unsigned* codes, unsigned length);
int dcmi_get_device_ecc_info(int card, int chip, int kind, EccInfo* info);
int dcmi_get_device_frequency(int card, int chip, int kind, unsigned* megahertz);
int dcmi_get_device_memory_info_v3(int card, int chip, MemoryInfo* info);
int dcmi_get_device_hbm_info(int card, int chip, HbmInfo* info);
int dcmi_get_device_utilization_rate(int card, int chip, int kind, unsigned* percent);
int dcmi_get_device_temperature(int card, int chip, int* celsius);
int dcmi_get_device_power_info(int card, int chip, int* deciwatts);
int dcmi_mcu_get_power_info(int card, int* deciwatts);
int dcmi_get_device_resource_info(int card, int chip, ProcMemInfo* infos, int* count);
int dcmi_get_device_info(int card, int chip, int main, unsigned sub, void* buffer, unsigned* size);
int dcmi_set_destroy_vdevice(int card, int chip, unsigned id);
int dcmi_get_device_share_enable(int card, int chip, int* is_enabled);
int dcmi_set_device_share_enable(int card, int chip, int is_enabled);

int dcmiv2_init();
int dcmiv2_get_dcmi_version(char* version, int length);
int dcmiv2_get_device_list(int* ids, int* count, int length);
int dcmiv2_get_chip_phy_id_by_dev_id(unsigned id, unsigned* physical_id);
int dcmiv2_get_device_chip_info(int id, ChipInfoV2* info);
int dcmiv2_get_device_die_id(int id, int kind, DieId* die);
int dcmiv2_get_device_pcie_info(int id, PcieInfo* info);
int dcmiv2_get_device_health(int id, unsigned* level);
int dcmiv2_get_device_error_code_list(int id, int* count, unsigned* codes, unsigned length);
int dcmiv2_get_device_ecc_info(int id, int kind, EccInfo* info);
int dcmiv2_get_device_frequency(int id, int kind, unsigned* megahertz);
int dcmiv2_get_device_hbm_info(int id, HbmInfo* info);
int dcmiv2_get_device_utilization_rate(int id, int kind, unsigned* percent);
int dcmiv2_get_device_temperature(int id, int* celsius);
int dcmiv2_get_device_power_info(int id, int* deciwatts);
int dcmiv2_get_device_proc_mem_info(int id, ProcMemInfo* infos, int* count);
int dcmiv2_get_device_info(int id, int main, unsigned sub, void* buffer, unsigned* size);

}  // namespace gauger::sim::dcmi
