#include "compat/sample_json.h"

#include "compat/device_ids.h"
#include "compat/sample_terms.h"
#include "wire/codec.h"

namespace gauger::compat {
namespace {

using wire::Encoder;
using wire::Json;

constexpr int kIndent = 2;
constexpr int kOneLine = -1;

Json joined(Json first, const Json& more) {
  first.update(more);
  return first;
}

std::string page_of(const Snapshot& snapshot, const Json& content, int indent) {
  const Json head{
      {"time", Encoder::of(snapshot.time)}, {"node", Encoder::of(snapshot.node)}, {"simulated", snapshot.simulated}};
  return wire::dump(joined(head, content), indent) + "\n";
}

Json time_of(std::optional<Seconds> time) { return time ? Encoder::of(to_instant(*time)) : Json(); }

// Each device's names, and then what `describe` says of it.
Json devices_of(const Snapshot& snapshot, const Devices& devices, const std::function<Json(const Device&)>& describe) {
  Json list = Json::array();
  for (const Device* device : devices) {
    const DeviceInfo& info = device->info;
    list.push_back(joined({{"gpu", device_id(snapshot, info)},
                           {"uuid", info.uuid},
                           {"parent_uuid", Encoder::of(info.parent_uuid)},
                           {"index", info.index},
                           {"instance", Encoder::of(info.instance)},
                           {"vendor", Encoder::of(info.vendor)},
                           {"model", Encoder::of(info.model)}},
                          describe(*device)));
  }
  return {{"devices", list}};
}

// Only those to the devices `among`.
Json links_of(const Snapshot& snapshot, const Device& device, const Devices& among) {
  Json list = Json::array();
  for (const auto& [peer, link] : peers_of(snapshot, device)) {
    if (std::ranges::count(among, peer) == 0) continue;
    list.push_back({{"gpu", device_id(snapshot, peer->info)},
                    {"uuid", peer->info.uuid},
                    {"pci_bus_id", Encoder::of(peer->info.pci_bus_id)},
                    {"link", Encoder::of(link_word(link))},
                    {"path", link.path == Path::kUnknown ? Json() : Encoder::of(link.path)},
                    {"direct_links", link.direct_links}});
  }
  return list;
}

Json place_of(const Snapshot& snapshot, const Device& device, const Devices& among) {
  const Device& physical = physical_of(snapshot, device);
  return {{"pci_bus_id", Encoder::of(physical.info.pci_bus_id)},
          {"numa_node", Encoder::of(physical.facts.numa_node)},
          {"cpu_affinity", Encoder::of(physical.facts.cpu_affinity)},
          {"links", links_of(snapshot, device, among)}};
}

Json facts_of(const Snapshot& snapshot, const Device& device) {
  const Facts& facts = physical_of(snapshot, device).facts;
  return joined({{"supported", device.info.is_identified()},
                 {"profile", Encoder::of(device.info.profile)},
                 {"driver_version", Encoder::of(facts.driver_version)},
                 {"brand", Encoder::of(facts.brand)},
                 {"architecture", Encoder::of(facts.architecture)},
                 {"serial", Encoder::of(facts.serial)},
                 {"vbios_version", Encoder::of(facts.vbios_version)},
                 {"inforom_version", Encoder::of(facts.inforom_version)},
                 {"memory_total_bytes", Encoder::of(device.readings.memory_total_bytes)},
                 {"unified_memory", device.info.unified_memory},
                 {"bar1_total_bytes", Encoder::of(facts.bar1_total_bytes)},
                 {"max_sm_clock_mhz", Encoder::of(facts.max_sm_clock_mhz)},
                 {"max_memory_clock_mhz", Encoder::of(facts.max_memory_clock_mhz)},
                 {"default_power_limit_watts", Encoder::of(facts.default_power_limit_watts)},
                 {"pcie_max_generation", Encoder::of(facts.pcie_max_generation)},
                 {"pcie_max_width", Encoder::of(facts.pcie_max_width)},
                 {"pcie_bytes_per_second", Encoder::of(facts.pcie_bytes_per_second())}},
                place_of(snapshot, device, choose_devices(snapshot, {})));
}

Json readings_of(const Device& device) {
  const Telemetry& telemetry = device.telemetry;
  return {{"sample_age_seconds", Encoder::of(device.sample_age)},
          {"silent", device.silent},
          {"power_watts", Encoder::of(device.readings.power_watts)},
          {"temperature_celsius", Encoder::of(device.readings.temperature_celsius)},
          {"utilization_ratio", Encoder::of(device.readings.utilization_ratio)},
          {"memory_busy_ratio", Encoder::of(telemetry.memory_busy_ratio)},
          {"encoder_ratio", Encoder::of(telemetry.encoder_ratio)},
          {"decoder_ratio", Encoder::of(telemetry.decoder_ratio)},
          {"memory_clock_mhz", Encoder::of(telemetry.memory_clock_mhz)},
          {"sm_clock_mhz", Encoder::of(telemetry.sm_clock_mhz)},
          {"memory_used_bytes", Encoder::of(device.readings.memory_used_bytes)}};
}

Json health_of(const Snapshot& snapshot, const Device& device) {
  const Device& physical = physical_of(snapshot, device);
  return {{"health", Encoder::of(verdict_of(physical))},
          {"incidents", Encoder::of(physical.incidents)},
          {"holders", Encoder::of(holders_of(snapshot, device))}};
}

Json stay_of(const Snapshot& snapshot, const ProcessSummary& stay) {
  Json xid_times = Json::array();
  for (const Seconds time : stay.xid_times) xid_times.push_back(time_of(time));
  Json json{{"gpu", Encoder::of(recorded_id(snapshot, stay.device_uuid, stay.device_index))},
            {"uuid", stay.device_uuid},
            {"index", Encoder::of(stay.device_index)},
            {"running", stay.running},
            {"from", time_of(stay.seen.from)},
            {"to", time_of(stay.seen.to)},
            {"run", Encoder::of(stay.run_key)},
            {"owner", Encoder::of(stay.owner)},
            {"peak_memory_bytes", Encoder::of(stay.peak_memory_bytes)},
            {"estimated", stay.estimated}};
  json.update(Encoder::of(stay.figures));
  json["xid_times"] = xid_times;
  return json;
}

}  // namespace

std::string info_json(const Snapshot& snapshot, const Devices& devices) {
  const auto describe = [&](const Device& device) { return facts_of(snapshot, device); };
  return page_of(snapshot, devices_of(snapshot, devices, describe), kIndent);
}

std::string dmon_json(const Snapshot& snapshot, const Devices& devices) {
  return page_of(snapshot, devices_of(snapshot, devices, readings_of), kOneLine);
}

std::string health_json(const Snapshot& snapshot, const Devices& devices, bool on_one_line) {
  const auto describe = [&](const Device& device) { return health_of(snapshot, device); };
  return page_of(snapshot, devices_of(snapshot, devices, describe), on_one_line ? kOneLine : kIndent);
}

std::string engine_json(const Snapshot& snapshot) { return page_of(snapshot, Encoder::of(snapshot.engine), kIndent); }

std::string topology_json(const Snapshot& snapshot, const Devices& devices) {
  const auto describe = [&](const Device& device) { return place_of(snapshot, device, devices); };
  return page_of(snapshot, devices_of(snapshot, devices, describe), kIndent);
}

std::string process_json(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays) {
  Json list = Json::array();
  for (const ProcessSummary& stay : stays) list.push_back(stay_of(snapshot, stay));
  const ProcessSummary& any = stays.at(0);
  return page_of(snapshot,
                 {{"pid", any.pid}, {"name", Encoder::of(any.name)}, {"started", time_of(any.born)}, {"devices", list}},
                 kIndent);
}

std::string violation_json(const Snapshot& snapshot, const Event& event) {
  // The event's time takes the place of the snapshot's.
  const Json gpu{{"gpu", Encoder::of(recorded_id(snapshot, event.device_uuid, event.device_index))}};
  return page_of(snapshot, joined(gpu, Encoder::of(event)), kOneLine);
}

}  // namespace gauger::compat
