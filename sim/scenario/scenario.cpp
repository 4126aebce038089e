#include "sim/scenario/scenario.h"

#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

constexpr std::size_t kMostMissingSymbols = 256;

Drivers read_drivers(const Entry& entry) {
  entry.allow({"nvml_version", "dcmi_version", "process_layout", "zero_hbm", "long_structures", "missing_symbols"});
  Drivers drivers{
      .nvml_version = entry["nvml_version"].text("580.65.06"),
      .dcmi_version = entry["dcmi_version"].text("25.2.0"),
      .process_layout = static_cast<ProcessLayout>(entry["process_layout"].choice({"current", "v1", "v2", "r535"}, 0)),
      .zero_hbm = entry["zero_hbm"].flag(),
      .long_structures = entry["long_structures"].flag()};
  for (const Entry& name : entry["missing_symbols"].items(kMostMissingSymbols)) {
    drivers.missing_symbols.push_back(name.text());
  }
  return drivers;
}

}  // namespace

const Curve* Device::counter(Figure Telemetry::* reading) const {
  const auto found = std::ranges::find(counters, reading, &Counter::reading);
  return found == counters.end() ? nullptr : &found->curve;
}

Scenario read_scenario(const std::filesystem::path& file) {
  const Entry root = Entry::load(file);
  root.allow({"node", "cluster", "start", "drivers", "devices", "processes", "jobs", "faults"});
  Scenario scenario{
      .node = root["node"].text(""), .cluster = root["cluster"].text(""), .drivers = read_drivers(root["drivers"])};
  if (root["start"]) scenario.start = to_instant(root["start"].whole(0, kEndOfTime));
  const Places places = read_devices(root["devices"], scenario);
  read_jobs(root["jobs"], places, scenario);
  read_processes(root["processes"], places, scenario);
  read_faults(root["faults"], places, scenario);
  return scenario;
}

// FNV-1a.
std::uint32_t digest_of(std::string_view text) {
  std::uint32_t digest = 2'166'136'261;
  for (const unsigned char c : text) digest = (digest ^ c) * 16'777'619;
  return digest;
}

}  // namespace gauger::sim
