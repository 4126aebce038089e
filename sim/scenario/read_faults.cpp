#include "base/text.h"
#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

using Kind = Fault::Kind;

constexpr std::size_t kMostFaults = 1024;
constexpr std::size_t kMostErrorCodes = 128;
constexpr int kLongestBurst = 10'000;

// Nothing if both vendors' drivers have such faults.
std::optional<Vendor> only_vendor_of(Kind kind) {
  if (kind >= Kind::kOccupied) return Vendor::kAscend;
  return kind >= Kind::kResetRequired ? std::optional(Vendor::kNvidia) : std::nullopt;
}

void refuse_keys_of_other_kinds(const Entry& entry, Kind kind) {
  const auto only_for = [&](const char* key, bool fits, const std::string& kinds) {
    if (entry[key] && !fits) entry[key].refuse("is only for the " + kinds);
  };
  only_for("code", kind == Kind::kError || kind == Kind::kXid, "kinds error and xid");
  only_for("count", kind == Kind::kXid || kind == Kind::kNvlinkDown, "kinds xid and nvlink_down");
  only_for("instance", kind == Kind::kXid, "kind xid");
  for (const char* key : {"level", "codes"}) only_for(key, kind == Kind::kHealth, "kind health");
  for (const char* key : {"state", "problems"}) only_for(key, kind == Kind::kFabric, "kind fabric");
}

unsigned read_error_code(const Entry& entry) {
  const std::string text = to_lower(entry.text());
  if (!text.starts_with("0x")) return static_cast<unsigned>(entry.whole(0, 0xFFFFFFFF));
  unsigned code = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), code, 16);
  if (error != std::errc{} || *end != '\0') entry.refuse("must be a 32-bit number, such as 0x80E01801");
  return code;
}

void read_details(const Entry& entry, Fault& fault) {
  if (fault.kind == Kind::kError || fault.kind == Kind::kXid) fault.code = entry["code"].whole(-99'999, 99'999);
  if (fault.kind == Kind::kHealth) fault.code = entry["level"].whole(0, 0xFFFFFFFF);
  fault.count = static_cast<int>(entry["count"].whole(1, fault.kind == Kind::kXid ? kLongestBurst : kMostNvlinks, 1));
  if (entry["instance"]) fault.instance = static_cast<int>(entry["instance"].whole(0, 1000));
  for (const Entry& code : entry["codes"].items(kMostErrorCodes)) fault.error_codes.push_back(read_error_code(code));
  const Entry::Words problems{"degraded_bandwidth", "route_recovery", "route_unhealthy", "access_timeout_recovery",
                              "incorrect_configuration"};
  for (const Entry& problem : entry["problems"].items(problems.size())) {
    fault.fabric_problems.push_back(static_cast<FabricProblem>(problem.choice(problems)));
  }
  if (entry["problems"]) fault.fabric_state = FabricState::kUp;
  if (entry["state"])
    fault.fabric_state = static_cast<FabricState>(entry["state"].choice({"not_started", "starting", "failed"}));
}

Fault read_fault(const Entry& entry, const Places& places, const Scenario& scenario) {
  entry.allow({"kind", "vendor", "device", "call", "code", "level", "codes", "count", "instance", "state", "problems",
               "from", "until", "period"});
  Fault fault{.kind = static_cast<Kind>(entry["kind"].choice(
                  {"hang",           "error",          "unsupported",     "lost",        "refused",
                   "not_loaded",     "reset_required", "mismatch",        "throttled",   "energy_reset",
                   "unknown_memory", "host_memory",    "growing_list",    "gpm_nan",     "xid",
                   "unprivileged",   "power_capped",   "inforom_corrupt", "nvlink_down", "fabric",
                   "occupied",       "health",         "flaky_list",      "bad_memory",  "profiling"})),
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
  if (fault.kind == Kind::kNvlinkDown && fault.device && scenario.devices[*fault.device].gpu.nvlinks.empty()) {
    entry["device"].refuse("has no link to take down; give it nvlinks or nvswitch_links");
  }
  refuse_keys_of_other_kinds(entry, fault.kind);
  read_details(entry, fault);
  return fault;
}

}  // namespace

void read_faults(const Entry& list, const Places& places, Scenario& scenario) {
  for (const Entry& fault : list.items(kMostFaults)) scenario.faults.push_back(read_fault(fault, places, scenario));
}

}  // namespace gauger::sim
