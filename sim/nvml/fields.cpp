#include <climits>
#include <cstring>
#include <span>

#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

using enum Field;

constexpr ValueType kNarrow = ValueType::kUnsignedInt;
constexpr ValueType kWide = ValueType::kUnsignedLongLong;
constexpr unsigned kAllLinks = UINT_MAX;
// Whatever an entry leaves undefined is filled with this, so that a client that reads it is found out.
constexpr int kRubbish = 0x5A;

struct CountField {
  Field id;
  Figure Telemetry::* reading;
  ValueType type;
};

constexpr auto kCountFields = std::to_array<CountField>({
    {kEccSbeVolTotal, &Telemetry::ecc_single_volatile, kWide},
    {kEccSbeVolDev, &Telemetry::ecc_single_volatile, kWide},
    {kEccDbeVolTotal, &Telemetry::ecc_double_volatile, kWide},
    {kEccDbeVolDev, &Telemetry::ecc_double_volatile, kWide},
    {kEccSbeAggTotal, &Telemetry::ecc_single_lifetime, kWide},
    {kEccSbeAggDev, &Telemetry::ecc_single_lifetime, kWide},
    {kEccDbeAggTotal, &Telemetry::ecc_double_lifetime, kWide},
    {kEccDbeAggDev, &Telemetry::ecc_double_lifetime, kWide},
    {kRetiredSbe, &Telemetry::retired_pages_single, kNarrow},
    {kRetiredDbe, &Telemetry::retired_pages_double, kNarrow},
    {kRetiredPending, &Telemetry::retirement_pending, kNarrow},
    {kRemappedCor, &Telemetry::remapped_rows_correctable, kNarrow},
    {kRemappedUnc, &Telemetry::remapped_rows_uncorrectable, kNarrow},
    {kRemappedPending, &Telemetry::remap_pending, kNarrow},
    {kRemappedFailure, &Telemetry::remap_failed, kNarrow},
    {kPcieReplayCounter, &Telemetry::pcie_replays, kNarrow},
    {kGetGpuRecoveryAction, &Telemetry::recovery_action, kNarrow},
    {kNvlinkCrcFlitErrorCountTotal, &Telemetry::nvlink_flit_crc_errors, kWide},
    {kNvlinkCrcDataErrorCountTotal, &Telemetry::nvlink_data_crc_errors, kWide},
    {kNvlinkReplayErrorCountTotal, &Telemetry::nvlink_replay_errors, kWide},
    {kNvlinkRecoveryErrorCountTotal, &Telemetry::nvlink_recovery_errors, kWide},
    {kPerfPolicyPower, &Telemetry::power_violation_nanoseconds, kWide},
    {kPerfPolicyThermal, &Telemetry::thermal_violation_nanoseconds, kWide},
    {kPerfPolicySyncBoost, &Telemetry::sync_boost_violation_nanoseconds, kWide},
    {kPerfPolicyBoardLimit, &Telemetry::board_limit_violation_nanoseconds, kWide},
    {kPerfPolicyLowUtilization, &Telemetry::low_utilization_violation_nanoseconds, kWide},
    {kPerfPolicyReliability, &Telemetry::reliability_violation_nanoseconds, kWide},
});

template <class Number>
Return fill_as(FieldValue& field, Figure figure) {
  Number number = 0;
  const Return code = store(figure, &number);
  if (code == kSuccess) std::memcpy(field.value, &number, sizeof number);
  return code;
}

Return fill(FieldValue& field, Figure figure, ValueType type) {
  field.valueType = type;
  return type == kNarrow ? fill_as<unsigned>(field, figure) : fill_as<unsigned long long>(field, figure);
}

// A mantissa up to 15, times ten to the minus an exponent up to 255.
Figure packed(Figure rate) {
  if (!rate || *rate == 0) return rate;
  const double exponent = std::clamp(std::floor(std::log10(15.5 / *rate)), 0.0, 255.0);
  return std::min(std::round(*rate * std::pow(10, exponent)), 15.0) * (1U << kBerMantissaShift) + exponent;
}

Figure zero_if_known(Figure figure) { return figure ? Figure(0) : figure; }
Figure sum_of(Figure one, Figure other) { return one || other ? Figure(one.value_or(0) + other.value_or(0)) : one; }

// What link 0 has of a field that is asked link by link.
Figure on_first_link(Field id, const Telemetry& counts) {
  switch (id) {
    case kNvlinkErrorDlReplay:
      return counts.nvlink_replay_errors;
    case kNvlinkErrorDlRecovery:
      return counts.nvlink_recovery_errors;
    case kNvlinkErrorDlCrc:
      return sum_of(counts.nvlink_flit_crc_errors, counts.nvlink_data_crc_errors);
    case kNvlinkCountRcvErrors:
      return counts.nvlink5_errors;
    case kNvlinkCountMalformedPacketErrors:
    case kNvlinkCountBufferOverrunErrors:
    case kNvlinkCountRcvRemoteErrors:
    case kNvlinkCountRcvGeneralErrors:
    case kNvlinkCountLocalLinkIntegrityErrors:
    case kNvlinkCountXmitDiscards:
    case kNvlinkCountEffectiveErrors:
    case kNvlinkCountSymbolErrors:
      return zero_if_known(counts.nvlink5_errors);
    case kNvlinkCountLinkRecoverySuccessfulEvents:
      return counts.nvlink_recoveries_done;
    case kNvlinkCountLinkRecoveryFailedEvents:
      return counts.nvlink_recoveries_failed;
    case kNvlinkCountLinkRecoveryEvents:
      return sum_of(counts.nvlink_recoveries_done, counts.nvlink_recoveries_failed);
    case kNvlinkCountEffectiveBer:
      return packed(counts.nvlink_effective_bit_error_rate);
    case kNvlinkCountSymbolBer:
      return packed(counts.nvlink_symbol_bit_error_rate);
    default:
      return std::nullopt;
  }
}

Return fill_link_errors(const Call& call, const Telemetry& counts, FieldValue& field) {
  const Figure first = on_first_link(field.fieldId, counts);
  if (!first || field.scopeId == 0) return fill(field, first, kWide);
  if (field.scopeId >= call.device->gpu.nvlinks.size()) return kInvalidArgument;
  const bool is_rate = field.fieldId == kNvlinkCountEffectiveBer || field.fieldId == kNvlinkCountSymbolBer;
  return fill(field, is_rate ? packed(kLeastBitErrorRate) : 0, kWide);
}

// In KiB. The traffic is the same both ways and on every link.
Return fill_throughput(const Call& call, FieldValue& field) {
  const std::size_t links = call.device->gpu.nvlinks.size();
  if (links == 0 && !call.device->counter(&Telemetry::nvlink_bytes_per_second)) return kNotSupported;
  if (field.scopeId != kAllLinks && field.scopeId >= links) return kInvalidArgument;
  const double one_way = call.session->stage->meters().read(Meters::kNvlinkBytes, call.scene, *call.device) / 2 / 1024;
  return fill(field, field.scopeId == kAllLinks ? one_way : one_way / static_cast<double>(links), kWide);
}

Return fill_sensor(const Call& call, FieldValue& field, Figure figure, ValueType type) {
  return call.suffers(Fault::Kind::kResetRequired) ? kResetRequired : fill(field, figure, type);
}

Return fill_any(const Call& call, const Telemetry& counts, FieldValue& field) {
  const auto* count = std::ranges::find(kCountFields, field.fieldId, &CountField::id);
  if (count != kCountFields.end()) return fill(field, counts.*count->reading, count->type);
  const Device& device = *call.device;
  switch (field.fieldId) {
    case kEccCurrent:
      return fill(field, 1, kNarrow);
    case kMemoryTemp:
      return fill_sensor(call, field, gauges_of(call).memory_temperature_celsius, kNarrow);
    case kTotalEnergyConsumption:
      return fill_sensor(call, field, call.session->stage->millijoules(call.scene, device), kWide);
    case kPowerInstant:
      return fill_sensor(call, field, call.scene.watts(device) * 1000, kNarrow);
    case kPowerDefaultLimit:
      return fill(field, device.gpu.power_limit_watts * 1000, kNarrow);
    case kPowerCurrentLimit:
      return fill(field, gauges_of(call).power_limit_watts.value_or(0) * 1000, kNarrow);
    case kNvlinkLinkCount:
      return fill(field, device.gpu.nvlinks.size(), kNarrow);
    case kNvswitchConnectedLinkCount:
      return fill(field, device.gpu.nvswitch_links(), kNarrow);
    case kNvlinkGetState:
      return field.scopeId < device.gpu.nvlinks.size() ? fill(field, is_link_up(call, field.scopeId) ? 1 : 0, kNarrow)
                                                       : kNotSupported;
    case kNvlinkThroughputDataTx:
    case kNvlinkThroughputDataRx:
      return fill_throughput(call, field);
    default:
      return fill_link_errors(call, counts, field);
  }
}

}  // namespace

Return nvmlDeviceGetFieldValues(const Handle* handle, int count, FieldValue* values) {
  return answer(__func__, handle, Takes::kGpu, count > 0 ? values : nullptr, [&](const Call& call) {
    const Telemetry counts = counts_of(call);
    for (FieldValue& field : std::span(values, count)) {
      field.timestamp = std::chrono::microseconds(call.scene.wall().time_since_epoch()).count();
      field.latencyUsec = 0;
      std::memset(field.value, kRubbish, sizeof field.value);
      field.nvmlReturn = fill_any(call, counts, field);
    }
    return kSuccess;
  });
}

}  // namespace gauger::sim::nvml
