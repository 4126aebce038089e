#include "sim/scenario/scenario.h"

#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

using Kind = Fault::Kind;

constexpr std::size_t kMostFaults = 1024;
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

// Nothing if both vendors' drivers have such faults.
std::optional<Vendor> only_vendor_of(Kind kind) {
  if (kind >= Kind::kOccupied) return Vendor::kAscend;
  return kind >= Kind::kResetRequired ? std::optional(Vendor::kNvidia) : std::nullopt;
}

Fault read_fault(const Entry& entry, const Places& places, const Scenario& scenario) {
  entry.allow({"kind", "vendor", "device", "call", "code", "level", "from", "until", "period"});
  Fault fault{.kind = static_cast<Kind>(entry["kind"].choice(
                  {"hang",           "error",      "unsupported", "lost",         "refused",        "not_loaded",
                   "reset_required", "mismatch",   "throttled",   "energy_reset", "unknown_memory", "host_memory",
                   "growing_list",   "gpm_nan",    "xid",         "unprivileged", "occupied",       "health",
                   "flaky_list",     "bad_memory", "profiling"})),
              .call = entry["call"].text(""),
              .window = entry.window()};
  if (entry["vendor"]) fault.vendor = static_cast<Vendor>(entry["vendor"].choice({"nvidia", "ascend"}));
  if (entry["device"]) {
    const Place place = places.find(entry["device"]);
    if (place.slice) entry["device"].refuse("of a fault must be a whole device, not a slice");
    if (entry["vendor"]) entry["vendor"].refuse("cannot be given with device");
    fault.device = place.device;
    fault.vendor = scenario.devices[place.device].vendor;
  }
  if (const auto only = only_vendor_of(fault.kind); only && fault.vendor.value_or(*only) != only) {
    entry["kind"].refuse(entry["kind"].text() + " is a fault of the other vendor's driver");
  }
  if (entry["call"] && !fault.call.starts_with("nvml") && !fault.call.starts_with("dcmi")) {
    entry["call"].refuse("must be the start of a function's name, such as nvmlDeviceGetPowerUsage");
  }
  const bool has_code = fault.kind == Kind::kError || fault.kind == Kind::kXid;
  if (entry["code"] && !has_code) entry["code"].refuse("is only for the kinds error and xid");
  if (entry["level"] && fault.kind != Kind::kHealth) entry["level"].refuse("is only for the kind health");
  if (has_code) fault.code = entry["code"].whole(-99'999, 99'999);
  if (fault.kind == Kind::kHealth) fault.code = entry["level"].whole(0, 0xFFFFFFFF);
  return fault;
}

}  // namespace

Scenario read_scenario(const std::filesystem::path& file) {
  const Entry root = Entry::load(file);
  root.allow({"node", "cluster", "start", "drivers", "devices", "processes", "jobs", "faults"});
  Scenario scenario{
      .node = root["node"].text(""), .cluster = root["cluster"].text(""), .drivers = read_drivers(root["drivers"])};
  if (root["start"]) scenario.start = to_instant(root["start"].whole(0, kEndOfTime));
  const Places places = read_devices(root["devices"], scenario);
  read_jobs(root["jobs"], places, scenario);
  read_processes(root["processes"], places, scenario);
  for (const Entry& fault : root["faults"].items(kMostFaults)) {
    scenario.faults.push_back(read_fault(fault, places, scenario));
  }
  return scenario;
}

// FNV-1a.
std::uint32_t digest_of(std::string_view text) {
  std::uint32_t digest = 2'166'136'261;
  for (const unsigned char c : text) digest = (digest ^ c) * 16'777'619;
  return digest;
}

}  // namespace gauger::sim
