#include "devices/nvml_links.h"

#include <algorithm>
#include <cmath>

#include "devices/pci_address.h"

namespace gauger::devices::nvml {
namespace {

using Shift = GpuFabricHealthMaskShift;

constexpr auto kLinkCounters = std::to_array<std::pair<FieldId, Figure Telemetry::*>>({
    {FieldId::kNvlinkErrorDlCrc, &Telemetry::nvlink_flit_crc_errors},
    {FieldId::kNvlinkErrorDlReplay, &Telemetry::nvlink_replay_errors},
    {FieldId::kNvlinkErrorDlRecovery, &Telemetry::nvlink_recovery_errors},
    {FieldId::kNvlinkCountMalformedPacketErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountBufferOverrunErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountRcvErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountRcvRemoteErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountRcvGeneralErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountLocalLinkIntegrityErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountXmitDiscards, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountEffectiveErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountSymbolErrors, &Telemetry::nvlink5_errors},
    {FieldId::kNvlinkCountLinkRecoverySuccessfulEvents, &Telemetry::nvlink_recoveries_done},
    {FieldId::kNvlinkCountLinkRecoveryFailedEvents, &Telemetry::nvlink_recoveries_failed},
    {FieldId::kNvlinkCountEffectiveBer, &Telemetry::nvlink_effective_bit_error_rate},
    {FieldId::kNvlinkCountSymbolBer, &Telemetry::nvlink_symbol_bit_error_rate},
});

constexpr auto kFabricFlags = std::to_array<std::pair<Shift, std::string_view>>({
    {Shift::kDegradedBw, "bandwidth degraded"},
    {Shift::kRouteRecovery, "route recovery in progress"},
    {Shift::kRouteUnhealthy, "route unhealthy"},
    {Shift::kAccessTimeoutRecovery, "access timeout recovery in progress"},
});

bool is_bit_error_rate(FieldId id) {
  return id == FieldId::kNvlinkCountEffectiveBer || id == FieldId::kNvlinkCountSymbolBer;
}

// By way of text, so that the driver's "no errors", 15e-255, is exactly that literal and not a hair above it.
double bit_error_rate(double packed) {
  const auto bits = static_cast<std::uint64_t>(std::fmod(std::abs(packed), 1 << 16));
  const std::string text = std::to_string(bits >> kNvlinkBerMantissaShift & kNvlinkBerMantissaWidth) + "e-" +
                           std::to_string(bits & kNvlinkBerExpWidth);
  return std::stod(text);
}

void find_far_end(Visit& visit, Device gpu, unsigned number, NvLink& link) {
  link.to_switch = visit.get(visit.api().link_remote_type, gpu, number) == kNvlinkDeviceTypeSwitch;
  if (link.to_switch) return;
  if (const auto far = visit.get(visit.api().link_remote_pci, gpu, number)) {
    link.far_address = pci_address_in(text_in(far->bus_id));
  }
}

Symptoms::Fabric fabric_of(GpuFabricState state, int status) {
  switch (state) {
    case GpuFabricState::kNotSupported:
      return Symptoms::Fabric::kNone;
    case GpuFabricState::kNotStarted:
      return Symptoms::Fabric::kNotStarted;
    case GpuFabricState::kInProgress:
      return Symptoms::Fabric::kStarting;
    case GpuFabricState::kCompleted:
      if (status == kNotSupported) return Symptoms::Fabric::kNone;
      if (status == kSuccess) return Symptoms::Fabric::kReady;
  }
  return Symptoms::Fabric::kFailed;
}

std::vector<std::string> faults_in(unsigned mask) {
  const auto part = [&](Shift shift, unsigned width) { return mask >> static_cast<unsigned>(shift) & width; };
  std::vector<std::string> faults;
  for (const auto& [shift, words] : kFabricFlags) {
    if (part(shift, kFabricFlagWidth) == kFabricFlagTrue) faults.emplace_back(words);
  }
  if (part(Shift::kIncorrectConfiguration, kGpuFabricHealthMaskWidthIncorrectConfiguration) >
      kGpuFabricHealthMaskIncorrectConfigurationNone) {
    faults.emplace_back("incorrect configuration");
  }
  return faults;
}

}  // namespace

void read_wiring(Visit& visit, Device gpu, Wiring& wiring) {
  std::array<FieldValue, 2> counts{{{FieldId::kNvlinkLinkCount}, {FieldId::kNvswitchConnectedLinkCount}}};
  visit.read_fields(gpu, counts);
  const auto count_in = [](const FieldValue& field, double otherwise) {
    return static_cast<unsigned>(std::clamp<double>(figure_of(field).value_or(otherwise), 0, kNvlinkMaxLinks));
  };
  // A link that the driver has stopped counting may be one that has failed.
  wiring.links.resize(std::max<std::size_t>(wiring.links.size(), count_in(counts[0], kNvlinkMaxLinks)));
  wiring.switch_links = 0;
  bool past_last = false;
  for (unsigned number = 0; number < wiring.links.size(); ++number) {
    NvLink& link = wiring.links[number];
    const auto before = std::exchange(link.state, NvLink::State::kUnknown);
    unsigned active = 0;
    const int code = past_last ? kInvalidArgument : visit.ask(visit.api().link_state, gpu, number, &active);
    past_last = code == kInvalidArgument;
    if (past_last || !visit.ok(code)) continue;
    link.state = active == kFeatureEnabled ? NvLink::State::kActive : NvLink::State::kInactive;
    if (link.state != NvLink::State::kActive) continue;
    link.seen_active = true;
    if (before != link.state || (!link.to_switch && !link.far_address)) find_far_end(visit, gpu, number, link);
    if (link.to_switch) ++wiring.switch_links;
  }
  if (wiring.switch_links == 0 && !visit.api().link_remote_type) {
    wiring.switch_links = static_cast<int>(count_in(counts[1], 0));
  }
}

void read_link_errors(Visit& visit, Device gpu, const Wiring& wiring, Telemetry& telemetry) {
  std::vector<FieldValue> fields;
  for (unsigned number = 0; number < wiring.links.size(); ++number) {
    if (wiring.links[number].state == NvLink::State::kUnknown && !wiring.links[number].seen_active) continue;
    for (const auto& [id, figure] : kLinkCounters) fields.push_back({id, number});
  }
  visit.read_fields(gpu, fields);
  // A sum that lacks a link would fall, and then seem to rise.
  std::vector<Figure Telemetry::*> partial;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [id, figure] = kLinkCounters[i % kLinkCounters.size()];
    if (const Figure value = figure_of(fields[i])) {
      const double so_far = (telemetry.*figure).value_or(0);
      telemetry.*figure = is_bit_error_rate(id) ? std::max(so_far, bit_error_rate(*value)) : so_far + *value;
    } else if (!is_unavailable(fields[i].nvml_return)) {
      partial.push_back(figure);
    }
  }
  for (const auto figure : partial) (telemetry.*figure).reset();
}

void read_fabric(Visit& visit, Device gpu, Symptoms& symptoms) {
  const Api& api = visit.api();
  GpuFabricInfoV3 newer{};
  int code = visit.ask(api.fabric_v, gpu, &newer);
  if (code == kArgumentVersionMismatch) {
    newer.version = kGpuFabricInfoV2;
    code = api.fabric_v(gpu, &newer);
  }
  if (visit.ok(code)) {
    symptoms.fabric = fabric_of(newer.state, newer.status);
    if (symptoms.fabric != Symptoms::Fabric::kNone) symptoms.fabric_faults = faults_in(newer.health_mask);
  } else if (is_unavailable(code)) {
    if (const auto older = visit.get(api.fabric, gpu)) symptoms.fabric = fabric_of(older->state, older->status);
  }
}

}  // namespace gauger::devices::nvml
