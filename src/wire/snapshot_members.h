#pragma once

#include <array>

#include "model/field.h"
#include "model/snapshot.h"

// The JSON name of each member of a Snapshot, listed once for both directions: `visit(name, member)`.
namespace gauger::wire {

inline constexpr std::array<std::string_view, 3> kRoleNames{"tenant", "helper", "unattributed"};
inline constexpr std::array<std::string_view, 3> kCollectorStateNames{"absent", "working", "failing"};

// Members whose JSON is not that of their C++ type.
template <class Member>
struct AsRatio {
  Member& share;
};
template <class Member>
struct AsTime {
  Member& seconds;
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
  visit("run", process.run_key);
  visit("owner", process.owner);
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
}

void visit_members(MaybeConst<CollectorStatus> auto& collector, const auto& visit) {
  visit("name", collector.name);
  visit("state", collector.state);
  visit("detail", collector.detail);
  visit("errors", collector.errors);
}

void visit_members(MaybeConst<Snapshot> auto& snapshot, const auto& visit) {
  visit("time", snapshot.time);
  visit("node", snapshot.node);
  visit("simulated", snapshot.simulated);
  visit("devices", snapshot.devices);
  visit("collectors", snapshot.collectors);
  visit("blindness", snapshot.blindness);
}

}  // namespace gauger::wire
