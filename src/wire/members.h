#pragma once

#include <array>

#include "model/cluster.h"
#include "model/field.h"
#include "model/process_summary.h"
#include "model/snapshot.h"

// The JSON name of each member of the model, listed once for both directions: `visit(name, member)`.
namespace gauger::wire {

inline constexpr std::array<std::string_view, 3> kRoleNames{"tenant", "helper", "unattributed"};
inline constexpr std::array<std::string_view, 3> kCollectorStateNames{"absent", "working", "failing"};
inline constexpr std::array<std::string_view, 7> kPathNames{"unknown",  "system", "numa_node", "host_bridge",
                                                            "switches", "switch", "board"};
inline constexpr std::array<std::string_view, 4> kDeviceStateNames{"unknown", "held", "free", "down"};

using Names = std::span<const std::string_view>;
inline Names names_of(Process::Role /*unused*/) { return kRoleNames; }
inline Names names_of(CollectorStatus::State /*unused*/) { return kCollectorStateNames; }
inline Names names_of(DeviceDigest::State /*unused*/) { return kDeviceStateNames; }
inline Names names_of(Path /*unused*/) { return kPathNames; }
inline Names names_of(System /*unused*/) { return kSystemNames; }
inline Names names_of(Condition /*unused*/) { return kConditionNames; }

// Members whose JSON is not that of their C++ type.
template <class Member>
struct AsRatio {
  Member& share;
};
template <class Member>
struct AsTime {
  Member& seconds;
};
template <class Member>
struct AsSecond {
  Member& seconds;
};
template <class Member>
struct AsId {
  Member& id;
};
// A count has no decimal point.
template <class Member>
struct AsNumber {
  Member& figure;
};
// The tenants that hold a share, or those that hold none.
template <class Member>
struct AsTenants {
  Member& tenants;
  bool holding;
};

template <class Member>
AsRatio(Member&) -> AsRatio<Member>;
template <class Member>
AsTime(Member&) -> AsTime<Member>;
template <class Member>
AsSecond(Member&) -> AsSecond<Member>;
template <class Member>
AsId(Member&) -> AsId<Member>;
template <class Member>
AsNumber(Member&) -> AsNumber<Member>;
template <class Member>
AsTenants(Member&, bool) -> AsTenants<Member>;

template <class Given, class Kind>
concept MaybeConst = std::same_as<std::remove_const_t<Given>, Kind>;

void visit_members(MaybeConst<Owner> auto& owner, const auto& visit) {
  for (const Field field : kOwnerFields) visit(to_string(field), value_of(owner, field));
}

void visit_members(MaybeConst<Process> auto& process, const auto& visit) {
  visit("pid", process.pid);
  visit("name", process.name);
  visit("role", process.role);
  visit("unix_user", process.unix_user);
  visit("started", process.started);
  visit("memory_bytes", process.memory_bytes);
  visit("utilization_ratio", process.utilization_ratio);
  visit("estimated", process.estimated);
  visit("memory_busy_ratio", process.memory_busy_ratio);
  visit("run", process.run_key);
  visit("owner", process.owner);
}

void visit_members(MaybeConst<ContainerUse> auto& container, const auto& visit) {
  visit("name", container.name);
  visit("position", container.position);
  visit("memory_limit_bytes", container.memory_limit_bytes);
  visit("memory_bytes", container.memory_bytes);
  visit("self_reported", container.self_reported);
  visit("utilization_ratio", container.utilization_ratio);
  visit("estimated", container.estimated);
}

void visit_members(MaybeConst<Tenant> auto& tenant, const auto& visit) {
  visit("share", AsRatio{tenant.share});
  visit("granted_share", AsRatio{tenant.granted});
  visit("owner", tenant.run.owner);
  for (const Field field : std::span(kRunFields).subspan(kOwnerFields.size())) {
    visit(to_string(field), value_of(tenant.run, field));
  }
  visit("source", tenant.source);
  visit("since", AsTime{tenant.since});
  visit("has_process", tenant.has_process);
  visit("memory_bytes", tenant.memory_bytes);
  visit("utilization_ratio", tenant.utilization_ratio);
  visit("estimated", tenant.estimated);
  visit("containers", tenant.containers);
}

void visit_members(MaybeConst<Telemetry> auto& telemetry, const auto& visit) {
  for (const auto& [name, member] : kTelemetryFigures) visit(name, AsNumber{telemetry.*member});
}

void visit_members(MaybeConst<Link> auto& link, const auto& visit) {
  visit("peer_uuid", link.peer_uuid);
  visit("path", link.path);
  visit("direct_links", link.direct_links);
}

void visit_members(MaybeConst<Facts> auto& facts, const auto& visit) {
  visit("driver_version", facts.driver_version);
  visit("brand", facts.brand);
  visit("architecture", facts.architecture);
  visit("serial", facts.serial);
  visit("vbios_version", facts.vbios_version);
  visit("inforom_version", facts.inforom_version);
  visit("bar1_total_bytes", facts.bar1_total_bytes);
  visit("max_sm_clock_mhz", facts.max_sm_clock_mhz);
  visit("max_memory_clock_mhz", facts.max_memory_clock_mhz);
  visit("default_power_limit_watts", facts.default_power_limit_watts);
  visit("pcie_max_generation", facts.pcie_max_generation);
  visit("pcie_max_width", facts.pcie_max_width);
  visit("cpu_affinity", facts.cpu_affinity);
  visit("numa_node", facts.numa_node);
  visit("links", facts.links);
  visit("reports_xids", facts.reports_xids);
}

void visit_members(MaybeConst<Incident> auto& incident, const auto& visit) {
  visit("rule", incident.rule);
  visit("code", incident.code);
  visit("system", incident.system);
  visit("severity", incident.severity);
  visit("since", incident.since);
  visit("last_seen", incident.last_seen);
  visit("evidence", incident.evidence);
  visit("advice", incident.advice);
  visit("clears", incident.clears);
}

void visit_members(MaybeConst<XidTally> auto& tally, const auto& visit) {
  visit("code", tally.code);
  visit("count", tally.count);
  visit("last", tally.last);
  visit("meaning", tally.meaning);
}

void visit_members(MaybeConst<Holder> auto& holder, const auto& visit) {
  visit("run", holder.run_key);
  visit("share", AsRatio{holder.share});
  visit("owner", holder.owner);
}

void visit_members(MaybeConst<Violation> auto& violation, const auto& visit) {
  visit("condition", violation.condition);
  visit("value", violation.value);
  visit("limit", violation.limit);
  visit("double_bit_pages", violation.double_bit_pages);
  visit("counter", violation.counter);
}

void visit_members(MaybeConst<Event> auto& event, const auto& visit) {
  visit("id", AsId{event.id});
  visit("time", event.time);
  visit("kind", event.kind);
  visit("device_uuid", event.device_uuid);
  visit("device_index", event.device_index);
  visit("message", event.message);
  visit("holders", event.holders);
  visit("violation", event.violation);
  visit("rule", event.rule);
  visit("code", event.code);
  visit("severity", event.severity);
  visit("missed", event.missed);
}

void visit_members(MaybeConst<Device> auto& device, const auto& visit) {
  visit("uuid", device.info.uuid);
  visit("parent_uuid", device.info.parent_uuid);
  visit("index", device.info.index);
  visit("vendor", device.info.vendor);
  visit("model", device.info.model);
  visit("minor", device.info.minor);
  visit("pci_bus_id", device.info.pci_bus_id);
  visit("fraction", AsRatio{device.info.fraction});
  visit("profile", device.info.profile);
  visit("instance", device.info.instance);
  visit("unified_memory", device.info.unified_memory);
  visit("health", device.readings.health);
  visit("sample_age_seconds", device.sample_age);
  visit("silent", device.silent);
  visit("memory_total_bytes", device.readings.memory_total_bytes);
  visit("memory_used_bytes", device.readings.memory_used_bytes);
  visit("utilization_ratio", device.readings.utilization_ratio);
  visit("power_watts", device.readings.power_watts);
  visit("energy_millijoules", device.readings.energy_millijoules);
  visit("temperature_celsius", device.readings.temperature_celsius);
  visit("throttled", device.readings.throttled);
  visit("holdings", AsTenants{device.tenants, true});
  visit("guests", AsTenants{device.tenants, false});
  visit("processes", device.processes);
  visit("unmeasured_because", device.unmeasured_because);
  visit("incidents", device.incidents);
  visit("telemetry", device.telemetry);
  visit("facts", device.facts);
  visit("breaches", device.breaches);
  visit("xid_tallies", device.xid_tallies);
}

void visit_members(MaybeConst<CollectorStatus> auto& collector, const auto& visit) {
  visit("name", collector.name);
  visit("state", collector.state);
  visit("detail", collector.detail);
  visit("errors", collector.errors);
}

void visit_members(MaybeConst<EngineStatus> auto& engine, const auto& visit) {
  visit("version", engine.version);
  visit("pid", engine.pid);
  visit("started", engine.started);
  visit("interval_seconds", engine.interval);
  visit("memory_bytes", engine.memory_bytes);
  visit("cpu_seconds", engine.cpu_seconds);
  visit("cpu_ratio", engine.cpu_ratio);
  visit("last_event", AsId{engine.last_event});
}

void visit_members(MaybeConst<Snapshot> auto& snapshot, const auto& visit) {
  visit("time", snapshot.time);
  visit("node", snapshot.node);
  visit("simulated", snapshot.simulated);
  visit("devices", snapshot.devices);
  visit("collectors", snapshot.collectors);
  visit("blindness", snapshot.blindness);
  visit("engine", snapshot.engine);
}

void visit_members(MaybeConst<Presence> auto& presence, const auto& visit) {
  visit("name", presence.name);
  visit("last_heard", presence.last_heard);
  visit("silent", presence.silent);
}

void visit_members(MaybeConst<HolderDigest> auto& holder, const auto& visit) {
  visit_members(holder.owner, visit);
  visit("job_name", holder.job_name);
}

void visit_members(MaybeConst<DeviceDigest> auto& device, const auto& visit) {
  visit("uuid", device.uuid);
  visit("index", device.index);
  visit("model", device.model);
  visit("state", device.state);
  visit("health", device.health);
  visit("use", device.utilization_ratio);
  visit("memory", device.memory_ratio);
  visit("watts", device.power_watts);
  visit("incidents", device.incidents);
  visit("holders", device.holders);
}

void visit_members(MaybeConst<NodeDigest> auto& node, const auto& visit) {
  visit("devices", node.devices);
  visit("failing", node.failing_collectors);
}

void visit_members(MaybeConst<ProcessFigures> auto& figures, const auto& visit) {
  for (const auto& [name, member] : kProcessFigures) visit(name, AsNumber{figures.*member});
}

void visit_members(MaybeConst<ProcessSummary> auto& stay, const auto& visit) {
  visit("pid", stay.pid);
  visit("name", stay.name);
  visit("born", AsTime{stay.born});
  visit("running", stay.running);
  visit("run", stay.run_key);
  visit("owner", stay.owner);
  visit("device_uuid", stay.device_uuid);
  visit("device_index", stay.device_index);
  visit("from", AsSecond{stay.seen.from});
  visit("to", AsSecond{stay.seen.to});
  visit("peak_memory_bytes", stay.peak_memory_bytes);
  visit("estimated", stay.estimated);
  visit("figures", stay.figures);
  visit("xid_epoch_seconds", stay.xid_times);
}

}  // namespace gauger::wire
