#include "compat/rest_json.h"

#include "compat/device_ids.h"
#include "compat/sample_terms.h"
#include "wire/codec.h"

namespace gauger::compat {
namespace {

using wire::Encoder;
using wire::Json;

std::string line_of(const Json& json) { return wire::dump(json) + "\n"; }

Json utilization_of(Figure sm, Figure memory, Figure encoder, Figure decoder) {
  return {{"GPU", Encoder::of(whole_percent(sm))},
          {"Memory", Encoder::of(whole_percent(memory))},
          {"Encoder", Encoder::of(whole_percent(encoder))},
          {"Decoder", Encoder::of(whole_percent(decoder))}};
}

Json memory_of(Whole used_bytes, Figure single_bit, Figure double_bit) {
  return {
      {"GlobalUsed", Encoder::of(used_bytes)},
      {"ECCErrors", {{"SingleBit", Encoder::of(whole(single_bit))}, {"DoubleBit", Encoder::of(whole(double_bit))}}}};
}

Json clocks_of(Figure sm_mhz, Figure memory_mhz) {
  return {{"Cores", Encoder::of(whole(sm_mhz))}, {"Memory", Encoder::of(whole(memory_mhz))}};
}

// `figures` are a device's telemetry or a process's.
Json pci_of(const auto& figures, Figure bar1_bytes, Figure memory_bytes) {
  return {{"BAR1Used", Encoder::of(whole_mebibytes(bar1_bytes))},
          {"Throughput",
           {{"Rx", Encoder::of(whole_megabytes(figures.pcie_rx_bytes_per_second))},
            {"Tx", Encoder::of(whole_megabytes(figures.pcie_tx_bytes_per_second))},
            {"Replays", Encoder::of(whole(figures.pcie_replays))}}},
          {"FBUsed", Encoder::of(whole_mebibytes(memory_bytes))}};
}

// The original passes on the driver's nanoseconds.
Json violations_of(const ProcessSummary& stay) {
  const auto time_of = [&](Figure ratio) {
    return Encoder::of(whole(ratio, 1e9 * static_cast<double>(stay.seen.length())));
  };
  const ProcessFigures& figures = stay.figures;
  return {{"Power", time_of(figures.power_slowdown_ratio)},
          {"Thermal", time_of(figures.thermal_slowdown_ratio)},
          {"Reliability", time_of(figures.reliability_slowdown_ratio)},
          {"BoardLimit", time_of(figures.board_limit_slowdown_ratio)},
          {"LowUtilization", time_of(figures.low_utilization_slowdown_ratio)},
          {"SyncBoost", time_of(figures.sync_boost_slowdown_ratio)}};
}

Json rest_stay_of(const Snapshot& snapshot, const ProcessSummary& stay) {
  const ProcessFigures& figures = stay.figures;
  return {{"GPU", Encoder::of(recorded_id(snapshot, stay.device_uuid, stay.device_index))},
          {"PID", stay.pid},
          {"Name", Encoder::of(stay.name)},
          {"ProcessUtilization",
           {{"StartTime", stay.seen.from},
            {"EndTime", stay.running ? 0 : stay.seen.to},
            {"EnergyConsumed", Encoder::of(whole(figures.energy_joules))},
            {"SmUtil", Encoder::of(fine_percent(figures.utilization_ratio))},
            {"MemUtil", Encoder::of(fine_percent(figures.memory_busy_ratio))}}},
          {"PCI", pci_of(figures, std::nullopt, std::nullopt)},
          {"Memory", memory_of(stay.peak_memory_bytes, figures.ecc_single_errors, figures.ecc_double_errors)},
          {"GpuUtilization", utilization_of(figures.device_utilization_ratio, figures.device_memory_busy_ratio,
                                            figures.device_encoder_ratio, figures.device_decoder_ratio)},
          {"Clocks", clocks_of(figures.sm_clock_mhz, figures.memory_clock_mhz)},
          {"Violations", violations_of(stay)},
          {"XIDErrors",
           {{"NumErrors", Encoder::of(whole(figures.xid_errors))}, {"Timestamp", Encoder::of(stay.xid_times)}}}};
}

}  // namespace

std::string rest_info_json(const Snapshot& snapshot, const Device& device) {
  const Device& physical = physical_of(snapshot, device);
  const Facts& facts = physical.facts;
  // It stays null without a peer.
  Json topology;
  for (const auto& [peer, link] : peers_of(snapshot, device)) {
    topology.push_back({{"GPU", device_id(snapshot, peer->info)},
                        {"BusID", Encoder::of(peer->info.pci_bus_id)},
                        {"Link", Encoder::of(link_number(link))}});
  }
  return line_of({{"GPU", device_id(snapshot, device.info)},
                  {"DCGMSupported", supported_word(device)},
                  {"UUID", device.info.uuid},
                  {"Power", Encoder::of(whole(facts.default_power_limit_watts))},
                  {"PCI",
                   {{"BusID", Encoder::of(physical.info.pci_bus_id)},
                    {"BAR1", Encoder::of(whole_mebibytes(facts.bar1_total_bytes))},
                    {"FBTotal", Encoder::of(whole_mebibytes(device.readings.memory_total_bytes))},
                    {"Bandwidth", Encoder::of(whole_megabytes(facts.pcie_bytes_per_second()))}}},
                  {"Clocks", clocks_of(facts.max_sm_clock_mhz, facts.max_memory_clock_mhz)},
                  {"Identifiers",
                   {{"Brand", Encoder::of(facts.brand)},
                    {"Model", Encoder::of(device.info.model)},
                    {"Serial", Encoder::of(facts.serial)},
                    {"Vbios", Encoder::of(facts.vbios_version)},
                    {"InforomImageVersion", Encoder::of(facts.inforom_version)},
                    {"DriverVersion", Encoder::of(facts.driver_version)}}},
                  {"Topology", topology},
                  {"CPUAffinity", Encoder::of(facts.cpu_affinity)}});
}

std::string rest_status_json(const Device& device) {
  const Readings& readings = device.readings;
  const Telemetry& telemetry = device.telemetry;
  return line_of({{"Power", Encoder::of(readings.power_watts)},
                  {"Temperature", Encoder::of(whole(readings.temperature_celsius))},
                  {"Utilization", utilization_of(readings.utilization_ratio, telemetry.memory_busy_ratio,
                                                 telemetry.encoder_ratio, telemetry.decoder_ratio)},
                  {"Memory", memory_of(std::nullopt, telemetry.ecc_single_lifetime, telemetry.ecc_double_lifetime)},
                  {"Clocks", clocks_of(telemetry.sm_clock_mhz, telemetry.memory_clock_mhz)},
                  {"PCI", pci_of(telemetry, telemetry.bar1_used_bytes, readings.memory_used_bytes)},
                  {"Performance", Encoder::of(whole(telemetry.performance_state))},
                  {"FanSpeed", Encoder::of(whole_percent(telemetry.fan_ratio))}});
}

std::string rest_health_json(const Snapshot& snapshot, const Device& device) {
  const Device& physical = physical_of(snapshot, device);
  Json watches = Json::array();
  for (const Incident& incident : physical.incidents) {
    watches.push_back({{"Type", watch_name(incident.system)},
                       {"Status", status_word(incident.severity)},
                       {"Error", incident.evidence}});
  }
  return line_of({{"GPU", device_id(snapshot, device.info)},
                  {"Status", Encoder::of(status_word(verdict_of(physical)))},
                  {"Watches", watches}});
}

std::string rest_process_json(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays) {
  Json list = Json::array();
  for (const ProcessSummary& stay : stays) list.push_back(rest_stay_of(snapshot, stay));
  return line_of(list);
}

std::string rest_engine_json(const EngineStatus& engine) {
  return line_of({{"Memory", Encoder::of(whole_kibibytes(engine.memory_bytes))},
                  {"CPU", Encoder::of(fine_percent(engine.cpu_ratio))}});
}

}  // namespace gauger::compat
