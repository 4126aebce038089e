#include "views/snapshot_text.h"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "base/text.h"
#include "health/rules.h"
#include "views/figures.h"
#include "views/table.h"

namespace gauger::views {
namespace {

using Role = Process::Role;

constexpr std::size_t kProcessesShown = 3;
constexpr std::size_t kNodesNamed = 5;
constexpr std::size_t kShortId = 12;

std::string state_of(const Device& device) {
  if (std::ranges::count(device.incidents, health::kLostRule, &Incident::rule) > 0) return "lost";
  if (!device.sample_age) return "never answered";
  if (device.silent) return "silent for " + format_duration(*device.sample_age);
  return std::string(to_string(device.readings.health)) + (device.readings.throttled == true ? ", throttled" : "");
}

// In these two, a single node's rows have no `node`, and the column is left out.
Table device_table() {
  Table table;
  for (const char* heading : {"NODE", "DEVICE", "MODEL", "STATE"}) table.add_text_column(heading);
  for (const char* heading : {"USE", "MEMORY", "OF", "POWER", "HEAT"}) table.add_number_column(heading);
  return table;
}

Table holder_table() {
  Table table;
  for (const char* heading : {"NODE", "DEVICE", "USER", "WORK"}) table.add_text_column(heading);
  for (const char* heading : {"SHARE", "USE", "MEMORY", "FOR"}) table.add_number_column(heading);
  table.add_text_column("PROCESSES");
  return table;
}

void add_devices(Table& table, const Snapshot& snapshot, const std::string& node) {
  for (const Device& device : snapshot.devices) {
    const Readings& now = device.readings;
    const bool is_slice = device.info.is_slice();
    table.add_row({node, device_label(device.info),
                   is_slice ? "  slice " + device.info.profile : name_or_unknown(device.info.model), state_of(device),
                   percent(now.utilization_ratio), size(now.memory_used_bytes), size(now.memory_total_bytes),
                   is_slice ? "" : measure(now.power_watts, "W"),
                   is_slice ? "" : measure(now.temperature_celsius, "C")});
  }
}

std::string label_of(const Process& process) {
  const std::string& container = process.owner.container;
  return fmt::format("{}{}[{}]", container.empty() ? "" : container + ":", process.name, process.pid);
}

std::string list_of(const std::vector<const Process*>& processes, std::optional<bool> has_process) {
  if (processes.empty()) return std::string(has_process == false ? "none" : kUnknown);
  std::vector<std::string> labels;
  for (const Process* process : std::span(processes).first(std::min(processes.size(), kProcessesShown))) {
    labels.push_back(label_of(*process));
  }
  if (processes.size() > kProcessesShown) labels.push_back(fmt::format("+{} more", processes.size() - kProcessesShown));
  return join(labels, " ");
}

void add_tenant(Table& table, const Tenant& tenant, std::span<const Device> devices, Instant now,
                const std::string& node) {
  const auto processes = processes_of(tenant, devices);
  const bool is_unseen = !processes.empty() && processes.front()->role == Role::kUnattributed;
  const auto age =
      tenant.since ? std::chrono::seconds{std::max<Seconds>(to_seconds(now) - *tenant.since, 0)} : Duration{};
  table.add_row({node, device_label(devices.front().info),
                 is_unseen ? "(unattributed)" : name_or_unknown(tenant.run.owner.user), work_of(tenant.run),
                 tenant.share > 0 ? percent(share_to_ratio(tenant.share)) : "none",
                 (tenant.estimated ? "~" : "") + percent(tenant.utilization_ratio), size(tenant.memory_bytes),
                 tenant.since ? format_duration(age) : std::string(kUnknown), list_of(processes, tenant.has_process)});
}

void add_holders(Table& table, const Snapshot& snapshot, const std::string& node) {
  for (const auto family : families_of(std::span(snapshot.devices))) {
    for (const Device& device : family) {
      const auto reach = &device == family.data() ? family : std::span(&device, 1);
      for (const Tenant& tenant : device.tenants) add_tenant(table, tenant, reach, snapshot.time, node);
      for (const Process& process : device.processes) {
        if (process.role != Role::kHelper) continue;
        table.add_row({node, device_label(device.info), process.unix_user, "(system helper)", "none",
                       percent(process.utilization_ratio), size(process.memory_bytes), "", label_of(process)});
      }
    }
  }
}

// What their rows cannot say. Devices of which the same is said share a line.
std::string notes_on_devices(const Snapshot& snapshot) {
  std::map<std::string, std::vector<std::string>> labels;
  for (const auto family : families_of(std::span(snapshot.devices))) {
    for (const Device& device : family) {
      const bool is_cut = family.size() > 1 && !device.info.is_slice();
      if (!device.readings.utilization_ratio && !device.unmeasured_because.empty() && !is_cut) {
        labels["use is not available: " + device.unmeasured_because].push_back(device_label(device.info));
      }
      if (device.info.unified_memory) {
        labels["its memory is unified; " + headroom_of(device)].push_back(device_label(device.info));
      }
    }
  }
  std::string notes;
  for (const auto& [note, devices] : labels) notes += printable(join(devices, ", ") + ": " + note) + ".\n";
  return notes;
}

std::string notes_on(const Snapshot& snapshot) {
  bool has_estimate = false;
  bool has_unseen = false;
  for (const Device& device : snapshot.devices) {
    has_estimate = has_estimate || std::ranges::any_of(device.tenants, &Tenant::estimated);
    has_unseen = has_unseen || std::ranges::count(device.processes, Role::kUnattributed, &Process::role) > 0;
  }
  std::string notes = notes_on_devices(snapshot);
  if (has_estimate) notes += "~ The driver gives no use by process, so the device's is split by memory.\n";
  if (has_unseen) {
    const std::string cure = snapshot.blindness.empty() ? "`gauger doctor` names the cure" : snapshot.blindness;
    notes += "Some processes cannot be seen from here; " + printable(cure) + ".\n";
  }
  for (const CollectorStatus& collector : snapshot.collectors) {
    if (collector.state != CollectorStatus::State::kFailing) continue;
    notes += printable(collector.name + " is failing: " + collector.detail) + "\n";
  }
  return notes;
}

std::string apart(const std::string& notes) { return notes.empty() ? notes : "\n" + notes; }

// The nodes of which the same is said share a line.
std::string notes_on(const ClusterSnapshot& cluster, const settings::Zone& zone) {
  std::string notes;
  std::map<std::string, std::vector<std::string>> nodes_of;
  for (const auto& [presence, snapshot] : cluster.nodes) {
    if (presence.silent) {
      notes += fmt::format("{} is silent, so its readings and holders are unknown. It was last heard at {}.\n",
                           printable(presence.name), zone.format(to_seconds(presence.last_heard)));
      continue;
    }
    const std::string own =
        snapshot.devices.empty() ? "No GPU or NPU was found.\n" + notes_on(snapshot) : notes_on(snapshot);
    for (const std::string_view line : split(own, '\n')) {
      if (!line.empty()) nodes_of[std::string(line)].push_back(printable(presence.name));
    }
  }
  for (const auto& [note, nodes] : nodes_of) {
    const auto named = std::span(nodes).first(std::min(nodes.size(), kNodesNamed));
    const std::string more =
        nodes.size() > named.size() ? fmt::format(" and {} more", nodes.size() - named.size()) : "";
    notes += fmt::format("On {}{}: {}\n", join(named, ", "), more, note);
  }
  return notes;
}

}  // namespace

std::string device_label(const DeviceInfo& info) {
  std::string label = fmt::format("{} {}", info.vendor, info.index);
  if (info.is_slice()) label += "/" + (info.instance ? std::to_string(*info.instance) : "?");
  return label;
}

std::string headroom_of(const Device& device) {
  const Figure bytes = device.telemetry.memory_free_bytes;
  return "the host has " + (bytes >= 0.0 ? size(static_cast<std::uint64_t>(*bytes)) : size({})) + " available";
}

std::string work_of(const Run& run) {
  const Owner& owner = run.owner;
  if (!owner.pod.empty()) return "pod " + owner.namespace_name + "/" + owner.pod;
  if (!owner.job.empty()) return "job " + (run.job_alias.empty() ? owner.job : run.job_alias) + " " + run.job_name;
  if (!owner.pod_uid.empty()) return "pod " + owner.pod_uid.substr(0, owner.pod_uid.find('-'));
  return owner.container_id.empty() ? "" : "container " + owner.container_id.substr(0, kShortId);
}

std::vector<const Process*> processes_of(const Tenant& tenant, std::span<const Device> devices) {
  std::vector<const Process*> found;
  for (const Device& device : devices) {
    for (const Process& process : device.processes) {
      if (process.run_key == tenant.run.key && process.role != Role::kHelper) found.push_back(&process);
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &Process::memory_bytes);
  return found;
}

std::string snapshot_text(const Snapshot& snapshot, const settings::Zone& zone) {
  std::string text(snapshot.simulated ? kSimulatedBanner : "");
  text += printable(snapshot.node) + " at " + zone.format(to_seconds(snapshot.time)) + "\n\n";
  if (snapshot.devices.empty()) {
    text += "No GPU or NPU was found. `gauger doctor` says why, and `gauger demo` needs none.\n";
  } else {
    Table devices = device_table();
    Table holders = holder_table();
    add_devices(devices, snapshot, "");
    add_holders(holders, snapshot, "");
    text += devices.render() + "\n" + (holders.empty() ? "Nobody holds a device.\n" : holders.render());
  }
  return text + apart(notes_on(snapshot));
}

std::string cluster_text(const ClusterSnapshot& cluster, const settings::Zone& zone) {
  if (cluster.nodes.empty()) return "No node has shipped to this hub yet; `gauger agent --hub URL` does that.\n";
  Table devices = device_table();
  Table holders = holder_table();
  std::int64_t silent = 0;
  for (const auto& [presence, snapshot] : cluster.nodes) {
    add_devices(devices, snapshot, presence.name);
    add_holders(holders, snapshot, presence.name);
    silent += presence.silent ? 1 : 0;
  }
  std::string text(cluster.simulated ? kSimulatedBanner : "");
  text += count_of(std::ssize(cluster.nodes), "node") + (silent > 0 ? fmt::format(" ({} silent)", silent) : "") +
          " at " + zone.format(to_seconds(cluster.time)) + "\n";
  if (!devices.empty()) text += "\n" + devices.render();
  if (!holders.empty()) text += "\n" + holders.render();
  if (holders.empty() && silent == 0) text += "\nNobody holds a device.\n";
  return text + apart(notes_on(cluster, zone));
}

}  // namespace gauger::views
