#include "compat/counters_fields.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/text.h"

namespace gauger::compat {
namespace {

using enum CounterField::Kind;
using enum Unit::Form;
using T = Telemetry;
using R = Readings;

constexpr Unit kCount{};
constexpr Unit kDecimal{1, kSixDecimals};
constexpr Unit kPercent{100};
constexpr Unit kMebibytes{1.0 / (1 << 20), kRoundedDown};
// DCGM's "MB/s" of NVLink.
constexpr Unit kThousandKibibytes{1.0 / 1'024'000};
constexpr Unit kHertz{1e6};
constexpr Unit kJoules{1e-3, kSixDecimals};
constexpr Unit kSeconds{1e-9, kSixDecimals};

const auto& member_of(const Device& device, auto Telemetry::* member) { return device.telemetry.*member; }
const auto& member_of(const Device& device, auto Readings::* member) { return device.readings.*member; }
const auto& member_of(const Device& device, auto Facts::* member) { return device.facts.*member; }
const auto& member_of(const Device& device, auto DeviceInfo::* member) { return device.info.*member; }

template <auto Member>
Figure of(const Device& device) {
  return Figure(member_of(device, Member));
}

template <auto Member>
constexpr CounterField text_field(std::string_view names) {
  return {.names = names, .kind = kText, .text = [](const Device& device) -> std::string_view {
            return member_of(device, Member);
          }};
}

Figure less(Figure whole, Figure part) { return whole && part ? Figure(std::max(0.0, *whole - *part)) : std::nullopt; }

Figure usable_memory(const Device& device) {
  return less(of<&R::memory_total_bytes>(device), device.telemetry.memory_reserved_bytes.value_or(0));
}

Figure free_memory(const Device& device) {
  if (device.telemetry.memory_free_bytes || device.info.unified_memory) return device.telemetry.memory_free_bytes;
  return less(usable_memory(device), of<&R::memory_used_bytes>(device));
}

Figure used_memory_ratio(const Device& device) {
  const Figure usable = usable_memory(device);
  const Figure used = of<&R::memory_used_bytes>(device);
  return used && usable > 0 ? Figure(*used / *usable) : std::nullopt;
}

Figure free_bar1(const Device& device) {
  return less(of<&Facts::bar1_total_bytes>(device), device.telemetry.bar1_used_bytes);
}

Figure index_of(const Device& device) { return device.info.index; }

// Those of DCGM 4.7 come last, from the first of them on.
constexpr std::string_view kFirstInBaseUnits = "DEV_SM_CLOCK_HERTZ";

constexpr auto kFields = std::to_array<CounterField>({
    {"DEV_SM_CLOCK dcgm_sm_clock", of<&T::sm_clock_mhz>},
    {"DEV_MEM_CLOCK dcgm_memory_clock", of<&T::memory_clock_mhz>},
    {"DEV_VIDEO_CLOCK", of<&T::video_clock_mhz>},
    {"DEV_MAX_SM_CLOCK", of<&Facts::max_sm_clock_mhz>},
    {"DEV_MAX_MEM_CLOCK", of<&Facts::max_memory_clock_mhz>},
    {"DEV_CLOCK_THROTTLE_REASONS DEV_CLOCKS_EVENT_REASONS", of<&T::clock_event_reasons>},
    {"DEV_PSTATE DEV_GPU_PSTATE", of<&T::performance_state>},
    {"DEV_GPU_TEMP DEV_GPU_TEMP_CELSIUS dcgm_gpu_temp", of<&R::temperature_celsius>},
    {"DEV_MEMORY_TEMP DEV_MEMORY_TEMP_CELSIUS dcgm_memory_temp", of<&T::memory_temperature_celsius>},
    {"DEV_FAN_SPEED", of<&T::fan_ratio>, kPercent},
    {"DEV_POWER_USAGE DEV_BOARD_POWER_WATTS dcgm_power_usage", of<&R::power_watts>, kDecimal},
    {"DEV_ENFORCED_POWER_LIMIT DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS DEV_POWER_MGMT_LIMIT "
     "DEV_BOARD_POWER_LIMIT_REQUESTED_WATTS",
     of<&T::power_limit_watts>, kDecimal},
    {"DEV_POWER_MGMT_LIMIT_DEF DEV_BOARD_POWER_LIMIT_DEFAULT_WATTS", of<&Facts::default_power_limit_watts>, kDecimal},
    {"DEV_TOTAL_ENERGY_CONSUMPTION dcgm_total_energy_consumption", of<&R::energy_millijoules>},

    {"DEV_GPU_UTIL DEV_GPU_UTIL_RATIO dcgm_gpu_utilization", of<&R::utilization_ratio>, kPercent, kOfSlice},
    {"DEV_MEM_COPY_UTIL dcgm_mem_copy_utilization", of<&T::memory_busy_ratio>, kPercent, kOfSlice},
    {"DEV_ENC_UTIL dcgm_enc_utilization", of<&T::encoder_ratio>, kPercent, kOfSlice},
    {"DEV_DEC_UTIL dcgm_dec_utilization", of<&T::decoder_ratio>, kPercent, kOfSlice},

    {"DEV_FB_TOTAL", of<&R::memory_total_bytes>, kMebibytes, kOfSlice},
    {"DEV_FB_FREE dcgm_fb_free", free_memory, kMebibytes, kOfSlice},
    {"DEV_FB_USED dcgm_fb_used", of<&R::memory_used_bytes>, kMebibytes, kOfSlice},
    {"DEV_FB_RESERVED", of<&T::memory_reserved_bytes>, kMebibytes, kOfSlice},
    {"DEV_FB_USED_PERCENT DEV_FB_USED_RATIO", used_memory_ratio, kDecimal, kOfSlice},
    {"DEV_BAR1_TOTAL", of<&Facts::bar1_total_bytes>, kMebibytes},
    {"DEV_BAR1_USED", of<&T::bar1_used_bytes>, kMebibytes},
    {"DEV_BAR1_FREE", free_bar1, kMebibytes},

    {"DEV_ECC_SBE_VOL_TOTAL dcgm_ecc_sbe_volatile_total", of<&T::ecc_single_volatile>},
    {"DEV_ECC_DBE_VOL_TOTAL dcgm_ecc_dbe_volatile_total", of<&T::ecc_double_volatile>},
    {"DEV_ECC_SBE_AGG_TOTAL dcgm_ecc_sbe_aggregate_total", of<&T::ecc_single_lifetime>},
    {"DEV_ECC_DBE_AGG_TOTAL dcgm_ecc_dbe_aggregate_total", of<&T::ecc_double_lifetime>},
    {"DEV_RETIRED_SBE DEV_PAGE_RETIRED_SBE_TOTAL dcgm_retired_pages_sbe", of<&T::retired_pages_single>},
    {"DEV_RETIRED_DBE DEV_PAGE_RETIRED_DBE_TOTAL dcgm_retired_pages_dbe", of<&T::retired_pages_double>},
    {"DEV_RETIRED_PENDING DEV_PAGE_RETIRED_PENDING dcgm_retired_pages_pending", of<&T::retirement_pending>},
    {"DEV_CORRECTABLE_REMAPPED_ROWS DEV_ROW_REMAP_CORRECTABLE_TOTAL", of<&T::remapped_rows_correctable>},
    {"DEV_UNCORRECTABLE_REMAPPED_ROWS DEV_ROW_REMAP_UNCORRECTABLE_TOTAL", of<&T::remapped_rows_uncorrectable>},
    {"DEV_ROW_REMAP_FAILURE DEV_ROW_REMAP_FAILED", of<&T::remap_failed>},
    {"DEV_ROW_REMAP_PENDING", of<&T::remap_pending>},

    {"DEV_PCIE_REPLAY_COUNTER DEV_PCIE_REPLAY_TOTAL dcgm_pcie_replay_counter", of<&T::pcie_replays>},
    {"DEV_PCIE_LINK_GEN", of<&T::pcie_generation>},
    {"DEV_PCIE_LINK_WIDTH", of<&T::pcie_width>},
    {"DEV_PCIE_MAX_LINK_GEN", of<&Facts::pcie_max_generation>},
    {"DEV_PCIE_MAX_LINK_WIDTH", of<&Facts::pcie_max_width>},
    {"DEV_NVLINK_BANDWIDTH_TOTAL DEV_NVLINK_THROUGHPUT_TOTAL dcgm_nvlink_bandwidth_total",
     of<&T::nvlink_bytes_per_second>, kThousandKibibytes},
    {"DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL DEV_NVLINK_CRC_FLIT_ERROR_TOTAL dcgm_nvlink_flit_crc_error_count_total",
     of<&T::nvlink_flit_crc_errors>},
    {"DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL DEV_NVLINK_CRC_DATA_ERROR_TOTAL dcgm_nvlink_data_crc_error_count_total",
     of<&T::nvlink_data_crc_errors>},
    {"DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL DEV_NVLINK_REPLAY_ERROR_TOTAL dcgm_nvlink_replay_error_count_total",
     of<&T::nvlink_replay_errors>},
    {"DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL DEV_NVLINK_RECOVERY_ERROR_TOTAL dcgm_nvlink_recovery_error_count_total",
     of<&T::nvlink_recovery_errors>},
    {"DEV_NVLINK_RECOVERY_SUCCESSFUL_TOTAL", of<&T::nvlink_recoveries_done>},
    {"DEV_NVLINK_RECOVERY_FAILED_TOTAL", of<&T::nvlink_recoveries_failed>},

    {"DEV_POWER_VIOLATION dcgm_power_violation", of<&T::power_violation_nanoseconds>},
    {"DEV_THERMAL_VIOLATION dcgm_thermal_violation", of<&T::thermal_violation_nanoseconds>},
    {"DEV_SYNC_BOOST_VIOLATION dcgm_sync_boost_violation", of<&T::sync_boost_violation_nanoseconds>},
    {"DEV_BOARD_LIMIT_VIOLATION dcgm_board_limit_violation", of<&T::board_limit_violation_nanoseconds>},
    {"DEV_LOW_UTIL_VIOLATION dcgm_low_util_violation", of<&T::low_utilization_violation_nanoseconds>},
    {"DEV_RELIABILITY_VIOLATION dcgm_reliability_violation", of<&T::reliability_violation_nanoseconds>},
    {"DEV_GET_GPU_RECOVERY_ACTION DEV_GPU_RECOVERY_ACTION", of<&T::recovery_action>},
    {"DEV_VGPU_LICENSE_STATUS", of<&T::vgpu_licensed>},
    {"DEV_NVML_INDEX", index_of},
    {"DEV_MINOR_NUMBER", of<&DeviceInfo::minor>},

    {"PROF_GR_ENGINE_ACTIVE PROF_GR_ENGINE_UTIL_RATIO dcgm_fi_prof_gr_engine_active", of<&T::graphics_active_ratio>,
     kDecimal, kOfSlice},
    {"PROF_SM_ACTIVE PROF_SM_UTIL_RATIO dcgm_fi_prof_sm_active", of<&T::sm_active_ratio>, kDecimal, kOfSlice},
    {"PROF_SM_OCCUPANCY PROF_SM_OCCUPANCY_RATIO dcgm_fi_prof_sm_occupancy", of<&T::sm_occupancy_ratio>, kDecimal,
     kOfSlice},
    {"PROF_PIPE_TENSOR_ACTIVE PROF_TENSOR_UTIL_RATIO dcgm_fi_prof_pipe_tensor_active", of<&T::tensor_active_ratio>,
     kDecimal, kOfSlice},
    {"PROF_DRAM_ACTIVE PROF_DRAM_UTIL_RATIO dcgm_fi_prof_dram_active", of<&T::dram_active_ratio>, kDecimal, kOfSlice},
    {"PROF_PIPE_FP64_ACTIVE PROF_FP64_UTIL_RATIO", of<&T::fp64_active_ratio>, kDecimal, kOfSlice},
    {"PROF_PIPE_FP32_ACTIVE PROF_FP32_UTIL_RATIO", of<&T::fp32_active_ratio>, kDecimal, kOfSlice},
    {"PROF_PIPE_FP16_ACTIVE PROF_FP16_UTIL_RATIO", of<&T::fp16_active_ratio>, kDecimal, kOfSlice},
    {"PROF_PCIE_TX_BYTES dcgm_fi_prof_pcie_tx_bytes", of<&T::pcie_tx_bytes_per_second>},
    {"PROF_PCIE_RX_BYTES dcgm_fi_prof_pcie_rx_bytes", of<&T::pcie_rx_bytes_per_second>},
    {"PROF_NVLINK_TX_BYTES", of<&T::nvlink_tx_bytes_per_second>},
    {"PROF_NVLINK_RX_BYTES", of<&T::nvlink_rx_bytes_per_second>},

    text_field<&Facts::driver_version>("DRIVER_VERSION SYSTEM_DRIVER_VERSION"),
    text_field<&DeviceInfo::model>("DEV_NAME DEV_GPU_NAME"),
    text_field<&Facts::brand>("DEV_BRAND DEV_GPU_BRAND"),
    text_field<&Facts::serial>("DEV_SERIAL DEV_BOARD_SERIAL"),
    text_field<&DeviceInfo::uuid>("DEV_UUID DEV_GPU_UUID"),
    text_field<&DeviceInfo::pci_bus_id>("DEV_PCI_BUSID DEV_PCI_BUS_ID"),
    text_field<&Facts::vbios_version>("DEV_VBIOS_VERSION"),
    text_field<&Facts::inforom_version>("DEV_INFOROM_IMAGE_VER DEV_INFOROM_IMAGE_VERSION"),

    {.names = "DEV_XID_ERRORS DEV_XID_ERROR dcgm_xid_errors", .kind = kXid},
    {.names = "DCGM_EXP_XID_ERRORS_COUNT", .kind = kXidCount},
    {.names = "DCGM_EXP_XID_ERRORS_TOTAL", .kind = kXidTotal},
    {.names = "DCGM_EXP_CLOCK_EVENTS_COUNT", .kind = kClockEventCount},
    {.names = "DCGM_EXP_CLOCK_EVENTS_TOTAL", .kind = kClockEventTotal},
    {.names = "DCGM_EXP_GPU_HEALTH_STATUS", .kind = kHealth},
    {.names = "DCGM_EXP_P2P_STATUS", .kind = kPeers},

    {kFirstInBaseUnits, of<&T::sm_clock_mhz>, kHertz},
    {"DEV_MEMORY_CLOCK_HERTZ", of<&T::memory_clock_mhz>, kHertz},
    {"DEV_VIDEO_CLOCK_HERTZ", of<&T::video_clock_mhz>, kHertz},
    {"DEV_SM_MAX_CLOCK_HERTZ", of<&Facts::max_sm_clock_mhz>, kHertz},
    {"DEV_MEMORY_MAX_CLOCK_HERTZ", of<&Facts::max_memory_clock_mhz>, kHertz},
    {"DEV_FAN_SPEED_RATIO", of<&T::fan_ratio>, kDecimal},
    {"DEV_GPU_ENERGY_JOULES_TOTAL", of<&R::energy_millijoules>, kJoules},
    {"DEV_GPU_UTIL_RATIO_V2", of<&R::utilization_ratio>, kDecimal, kOfSlice},
    {"DEV_MEMORY_UTIL_RATIO", of<&T::memory_busy_ratio>, kDecimal, kOfSlice},
    {"DEV_ENC_UTIL_RATIO", of<&T::encoder_ratio>, kDecimal, kOfSlice},
    {"DEV_DEC_UTIL_RATIO", of<&T::decoder_ratio>, kDecimal, kOfSlice},
    {"DEV_FB_CAPACITY_BYTES", of<&R::memory_total_bytes>, kCount, kOfSlice},
    {"DEV_FB_FREE_BYTES", free_memory, kCount, kOfSlice},
    {"DEV_FB_USED_BYTES", of<&R::memory_used_bytes>, kCount, kOfSlice},
    {"DEV_FB_RESERVED_BYTES", of<&T::memory_reserved_bytes>, kCount, kOfSlice},
    {"DEV_BAR1_CAPACITY_BYTES", of<&Facts::bar1_total_bytes>},
    {"DEV_BAR1_USED_BYTES", of<&T::bar1_used_bytes>},
    {"DEV_BAR1_FREE_BYTES", free_bar1},
    {"DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND", of<&T::nvlink_bytes_per_second>},
    {"DEV_GPU_POWER_THROTTLE_SECONDS_TOTAL", of<&T::power_violation_nanoseconds>, kSeconds},
    {"DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL", of<&T::thermal_violation_nanoseconds>, kSeconds},
    {"DEV_GPU_SYNC_BOOST_THROTTLE_SECONDS_TOTAL", of<&T::sync_boost_violation_nanoseconds>, kSeconds},
    {"DEV_GPU_LIMIT_THROTTLE_SECONDS_TOTAL", of<&T::board_limit_violation_nanoseconds>, kSeconds},
    {"DEV_GPU_LOW_UTIL_THROTTLE_SECONDS_TOTAL", of<&T::low_utilization_violation_nanoseconds>, kSeconds},
    {"DEV_GPU_RELIABILITY_THROTTLE_SECONDS_TOTAL", of<&T::reliability_violation_nanoseconds>, kSeconds},
});

}  // namespace

void Unit::write(double value, std::string& text) const {
  value *= factor;
  if (form != kSixDecimals) value = form == kRounded ? std::round(value) : std::floor(value);
  if (form != kSixDecimals && std::abs(value) < 1e18) {
    const fmt::format_int digits(static_cast<std::int64_t>(value));
    text.append(digits.data(), digits.size());
  } else {
    text += fmt::format("{:.{}f}", value, form == kSixDecimals ? 6 : 0);
  }
}

std::vector<std::string> CounterField::full_names() const {
  std::vector<std::string> all;
  for (const std::string_view name : split(names, ' ')) {
    all.push_back(std::string(to_lower(name).starts_with("dcgm_") ? "" : "DCGM_FI_").append(name));
  }
  return all;
}

std::span<const CounterField> counter_fields() { return kFields; }

const CounterField* find_counter_field(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string, const CounterField*, std::less<>> by_name;
    for (const CounterField& field : kFields) {
      for (std::string& full_name : field.full_names()) by_name.emplace(std::move(full_name), &field);
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? nullptr : found->second;
}

bool came_with_base_units(const CounterField& field) {
  return &field >= &*std::ranges::find(kFields, kFirstInBaseUnits, &CounterField::names);
}

}  // namespace gauger::compat
