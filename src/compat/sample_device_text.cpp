#include <fmt/format.h>

#include "base/text.h"
#include "compat/device_ids.h"
#include "compat/sample_lines.h"
#include "compat/sample_text.h"
#include "views/figures.h"

namespace gauger::compat {
namespace {

constexpr std::size_t kInfoColumn = 23;
constexpr std::size_t kInfoRule = 69;
constexpr std::size_t kStatusColumn = 24;
constexpr std::size_t kHealthColumn = 19;
constexpr std::size_t kEngineColumn = 8;
constexpr std::size_t kEngineRouteColumn = 16;

constexpr std::string_view kLegend = R"(
Legend:
 X    = Self
 SYS  = Over PCIe and the link between NUMA nodes
 NODE = Over PCIe and between host bridges of one NUMA node
 PHB  = Over PCIe and one host bridge
 PXB  = Over several PCIe switches, but no host bridge
 PIX  = Over one PCIe switch
 PSB  = Over a PCIe switch on the same board
 NV#  = Over # NVLinks, or another vendor's direct links
)";

std::string gpu_name(const Snapshot& snapshot, const Device& device) {
  return fmt::format("GPU{}", device_id(snapshot, device.info));
}

void add_peers(Lines& lines, const Snapshot& snapshot, const Device& device) {
  const auto peers = peers_of(snapshot, device);
  if (peers.empty()) return lines.text("P2P Available", "None");
  lines.verbatim("P2P Available          : ");
  for (const auto& [peer, link] : peers) {
    lines.verbatim(fmt::format("    {} - (BusID){} - {}", gpu_name(snapshot, *peer),
                               printable(views::name_or_unknown(peer->info.pci_bus_id)),
                               views::name_or_unknown(link_word(link))));
  }
}

std::string cpu_percent(const EngineStatus& engine) {
  return engine.cpu_ratio ? fmt::format("{:.2f}", *engine.cpu_ratio * 100) : std::string(views::kUnknown);
}

std::string topology_row(std::string_view name, const std::vector<std::string>& cells, std::string_view affinity) {
  std::string row = fmt::format("{:>10}", name);
  for (const std::string& cell : cells) row += fmt::format("{:>10}", views::name_or_unknown(cell));
  return row + "  " + printable(views::name_or_unknown(affinity)) + "\n";
}

}  // namespace

std::string info_text(const Snapshot& snapshot, const Device& device) {
  const Device& physical = physical_of(snapshot, device);
  const Facts& facts = physical.facts;
  Lines lines(kInfoColumn);
  lines.text("Driver Version", facts.driver_version);
  lines.number("GPU", device_id(snapshot, device.info));
  lines.text("DCGMSupported", supported_word(device));
  lines.text("UUID", device.info.uuid);
  lines.text("Brand", facts.brand);
  lines.text("Model", device.info.model);
  lines.text("Serial Number", facts.serial);
  lines.text("Vbios", facts.vbios_version);
  lines.text("InforomImage Version", facts.inforom_version);
  lines.text("Bus ID", physical.info.pci_bus_id);
  lines.number("BAR1 (MB)", whole_mebibytes(facts.bar1_total_bytes));
  lines.number("FrameBuffer Memory (MB)", whole_mebibytes(device.readings.memory_total_bytes));
  lines.number("Bandwidth (MB/s)", whole_megabytes(facts.pcie_bytes_per_second()));
  lines.number("Cores (MHz)", whole(facts.max_sm_clock_mhz));
  lines.number("Memory (MHz)", whole(facts.max_memory_clock_mhz));
  lines.number("Power (W)", whole(facts.default_power_limit_watts));
  lines.text("CPUAffinity", facts.cpu_affinity);
  add_peers(lines, snapshot, device);
  lines.text("Vendor", device.info.vendor);
  for (const Device* part : with_slices(snapshot, {&device})) {
    if (!part->info.is_slice()) continue;
    lines.text("Slice", fmt::format("{} - {} - {} MB - {}", short_name(snapshot, part->info),
                                    views::name_or_unknown(part->info.profile),
                                    number_text(whole_mebibytes(part->readings.memory_total_bytes)), part->info.uuid));
  }
  lines.mark_if_simulated(snapshot);
  lines.verbatim(std::string(kInfoRule, '-'));
  return lines.finish();
}

std::string device_status_text(const Snapshot& snapshot, const Device& device) {
  const Telemetry& telemetry = device.telemetry;
  Lines lines(kStatusColumn);
  lines.decimal("Power (W)", device.readings.power_watts);
  lines.number("Temperature (°C)", whole(device.readings.temperature_celsius));
  lines.number("Sm Utilization (%)", whole_percent(device.readings.utilization_ratio));
  lines.number("Memory Utilization (%)", whole_percent(telemetry.memory_busy_ratio));
  lines.number("Encoder Utilization (%)", whole_percent(telemetry.encoder_ratio));
  lines.number("Decoder Utilization (%)", whole_percent(telemetry.decoder_ratio));
  lines.number("Memory Clock (MHz)", whole(telemetry.memory_clock_mhz));
  lines.number("SM Clock (MHz)", whole(telemetry.sm_clock_mhz));
  lines.mark_if_simulated(snapshot);
  return lines.finish();
}

std::string health_text(const Snapshot& snapshot, const Device& device, const settings::Zone& zone) {
  const Device& physical = physical_of(snapshot, device);
  Lines lines(kHealthColumn);
  lines.number("GPU", device_id(snapshot, device.info));
  lines.text("Status", status_word(verdict_of(physical)));
  for (const Incident& incident : physical.incidents) {
    lines.verbatim("");
    lines.text("Type", watch_name(incident.system));
    lines.text("Status", status_word(incident.severity));
    lines.text("Error", incident.evidence);
    lines.text("Since", time_text(to_seconds(incident.since), zone));
    lines.text("Advice", incident.advice);
    lines.text("Clears", incident.clears);
  }
  if (!physical.incidents.empty()) lines.holders(holders_of(snapshot, device));
  lines.mark_if_simulated(snapshot);
  return lines.finish();
}

std::string engine_text(const Snapshot& snapshot) {
  const EngineStatus& engine = snapshot.engine;
  Lines lines(kEngineColumn);
  lines.text("Memory", number_text(whole_kibibytes(engine.memory_bytes)) + " KB");
  lines.text("CPU", cpu_percent(engine) + " %");
  lines.text("Engine", fmt::format("gauger {} on {}, PID {}, up {}", engine.version, snapshot.node, engine.pid,
                                   format_duration(std::max(snapshot.time - engine.started, Duration{}))));
  return lines.finish();
}

std::string engine_route_text(const Snapshot& snapshot) {
  Lines lines(kEngineRouteColumn);
  lines.number("Memory(KB)", whole_kibibytes(snapshot.engine.memory_bytes));
  lines.text("CPU(%)", cpu_percent(snapshot.engine));
  return lines.finish();
}

std::string dmon_rows(const Snapshot& snapshot, const Devices& devices) {
  std::string rows;
  for (const Device* device : devices) {
    const Readings& readings = device->readings;
    const Telemetry& telemetry = device->telemetry;
    const Whole watts = readings.power_watts ? whole(std::trunc(*readings.power_watts)) : std::nullopt;
    rows += fmt::format("{:>5}", short_name(snapshot, device->info));
    for (const Whole cell :
         {watts, whole(readings.temperature_celsius), whole_percent(readings.utilization_ratio),
          whole_percent(telemetry.memory_busy_ratio), whole_percent(telemetry.encoder_ratio),
          whole_percent(telemetry.decoder_ratio), whole(telemetry.memory_clock_mhz), whole(telemetry.sm_clock_mhz)}) {
      rows += fmt::format(" {:>5}", number_text(cell));
    }
    rows += '\n';
  }
  return rows;
}

std::string topology_text(const Snapshot& snapshot, const Devices& devices) {
  if (devices.empty()) return "";
  std::vector<std::string> cells;
  for (const Device* device : devices) cells.push_back(gpu_name(snapshot, *device));
  std::string text = topology_row("", cells, "CPUAffinity");
  for (const Device* device : devices) {
    const auto& links = device->facts.links;
    cells.clear();
    for (const Device* other : devices) {
      const auto link = std::ranges::find(links, other->info.uuid, &Link::peer_uuid);
      cells.push_back(other == device ? "X" : link_word(link == links.end() ? Link{} : *link));
    }
    text += topology_row(gpu_name(snapshot, *device), cells, device->facts.cpu_affinity);
  }
  return text.append(kLegend);
}

}  // namespace gauger::compat
