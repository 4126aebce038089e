#include "devices/nvml_telemetry.h"

#include <climits>

namespace gauger::devices::nvml {
namespace {

constexpr unsigned kAllLinks = UINT_MAX;

constexpr auto kFields = std::to_array<std::pair<FieldId, Figure Telemetry::*>>({
    {FieldId::kMemoryTemp, &Telemetry::memory_temperature_celsius},
    {FieldId::kEccSbeVolTotal, &Telemetry::ecc_single_volatile},
    {FieldId::kEccDbeVolTotal, &Telemetry::ecc_double_volatile},
    {FieldId::kEccSbeAggTotal, &Telemetry::ecc_single_lifetime},
    {FieldId::kEccDbeAggTotal, &Telemetry::ecc_double_lifetime},
    {FieldId::kRetiredSbe, &Telemetry::retired_pages_single},
    {FieldId::kRetiredDbe, &Telemetry::retired_pages_double},
    {FieldId::kRetiredPending, &Telemetry::retirement_pending},
    {FieldId::kRemappedCor, &Telemetry::remapped_rows_correctable},
    {FieldId::kRemappedUnc, &Telemetry::remapped_rows_uncorrectable},
    {FieldId::kRemappedPending, &Telemetry::remap_pending},
    {FieldId::kRemappedFailure, &Telemetry::remap_failed},
    {FieldId::kPcieReplayCounter, &Telemetry::pcie_replays},
    {FieldId::kNvlinkCrcFlitErrorCountTotal, &Telemetry::nvlink_flit_crc_errors},
    {FieldId::kNvlinkCrcDataErrorCountTotal, &Telemetry::nvlink_data_crc_errors},
    {FieldId::kNvlinkReplayErrorCountTotal, &Telemetry::nvlink_replay_errors},
    {FieldId::kNvlinkRecoveryErrorCountTotal, &Telemetry::nvlink_recovery_errors},
    {FieldId::kPerfPolicyPower, &Telemetry::power_violation_nanoseconds},
    {FieldId::kPerfPolicyThermal, &Telemetry::thermal_violation_nanoseconds},
    {FieldId::kPerfPolicySyncBoost, &Telemetry::sync_boost_violation_nanoseconds},
    {FieldId::kPerfPolicyBoardLimit, &Telemetry::board_limit_violation_nanoseconds},
    {FieldId::kPerfPolicyLowUtilization, &Telemetry::low_utilization_violation_nanoseconds},
    {FieldId::kPerfPolicyReliability, &Telemetry::reliability_violation_nanoseconds},
    {FieldId::kGetGpuRecoveryAction, &Telemetry::recovery_action},
});

Figure codec_ratio(Visit& visit, const Function<Device, unsigned*, unsigned*>& function, Device gpu) {
  unsigned percent = 0;
  unsigned period = 0;
  return visit.ok(visit.ask(function, gpu, &percent, &period)) ? ratio_of_percent(percent) : std::nullopt;
}

}  // namespace

bool Gauges::has_gpm(Visit& visit, Device gpu) {
  if (visit.now().uptime < next_gpm_question_) return has_gpm_;
  if (const auto support = visit.get(visit.api().gpm_support, gpu)) {
    has_gpm_ = support->is_supported_device != 0;
    next_gpm_question_ = visit.now().uptime + kLongestPause;
  }
  return has_gpm_;
}

void Gauges::follow_traffic(const FieldValue& sent, const FieldValue& received, Duration now) {
  if (traffic_ && now - traffic_->tick <= kShortestSpan) return;
  const auto before = std::exchange(traffic_, std::nullopt);
  traffic_rate_.reset();
  const Figure sent_kib = figure_of(sent);
  const Figure received_kib = figure_of(received);
  if (!sent_kib || !received_kib) return;
  traffic_ = Traffic{1024 * (*sent_kib + *received_kib), std::chrono::microseconds{sent.timestamp}, now};
  if (!before) return;
  traffic_compared_ = true;
  const double seconds = std::chrono::duration<double>(traffic_->stamp - before->stamp).count();
  if (seconds > 0 && traffic_->bytes >= before->bytes) traffic_rate_ = (traffic_->bytes - before->bytes) / seconds;
}

void Gauges::read_fields(Visit& visit, Device gpu, Telemetry& telemetry) {
  std::array<FieldValue, kFields.size() + 2> fields{};
  for (std::size_t i = 0; i < kFields.size(); ++i) fields[i].field_id = kFields[i].first;
  const FieldValue& sent = fields[kFields.size()] = {FieldId::kNvlinkThroughputDataTx, kAllLinks};
  const FieldValue& received = fields.back() = {FieldId::kNvlinkThroughputDataRx, kAllLinks};
  visit.read_fields(gpu, fields);
  for (std::size_t i = 0; i < kFields.size(); ++i) telemetry.*kFields[i].second = figure_of(fields[i]);
  follow_traffic(sent, received, visit.now().uptime);
  telemetry.nvlink_bytes_per_second = traffic_rate_;
}

void Gauges::read(Visit& visit, Device gpu, Telemetry& telemetry) {
  const Api& api = visit.api();
  telemetry.sm_clock_mhz = visit.get(api.clock, gpu, ClockType::kSm);
  telemetry.memory_clock_mhz = visit.get(api.clock, gpu, ClockType::kMem);
  telemetry.video_clock_mhz = visit.get(api.clock, gpu, ClockType::kVideo);
  if (const auto state = visit.get(api.performance_state, gpu); state < kMaxGpuPerfPstates) {
    telemetry.performance_state = state;
  }
  // A fan may be told to run above the speed that is its 100%.
  if (const auto percent = visit.get(api.fan_speed, gpu)) telemetry.fan_ratio = *percent / 100.0;
  telemetry.power_limit_watts = watts_of(visit.get(api.power_limit, gpu));
  telemetry.encoder_ratio = codec_ratio(visit, api.encoder, gpu);
  telemetry.decoder_ratio = codec_ratio(visit, api.decoder, gpu);
  if (const auto bar1 = visit.get(api.bar1, gpu); bar1 && is_known(bar1->bar1_used)) {
    telemetry.bar1_used_bytes = bar1->bar1_used;
  }
  telemetry.pcie_generation = visit.get(api.pcie_generation, gpu);
  telemetry.pcie_width = visit.get(api.pcie_width, gpu);
  read_fields(visit, gpu, telemetry);
  if (has_gpm(visit, gpu)) {
    activity_.read(visit, gpu, std::nullopt, telemetry);
  } else {
    activity_ = {};
  }
}

}  // namespace gauger::devices::nvml
