#include "top/lists.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/field.h"
#include "top/graphs.h"
#include "top/words.h"
#include "views/figures.h"
#include "views/snapshot_text.h"

namespace gauger::top {
namespace {

using enum Column::Kind;
using Role = Process::Role;

constexpr std::string_view kUnattributed = "(unattributed)";

constexpr auto kDeviceColumns = std::to_array<Column>({{"DEVICE", kText, 0},
                                                       {"MODEL", kText, 8, 6},
                                                       {"STATE", kText, 1},
                                                       {"USE", kFigure, 2, 4},
                                                       {"HISTORY", kDrawing, 4, 8, 120},
                                                       {"MEMORY", kFigure, 3},
                                                       {"", kDrawing, 9, 10, 10},
                                                       {"POWER", kFigure, 5, 5},
                                                       {"HEAT", kFigure, 6, 4},
                                                       {"CLOCK", kFigure, 10, 8},
                                                       {"HELD BY", kText, 7, 10, 32}});
constexpr auto kHolderColumns = std::to_array<Column>({{"DEVICE", kText, 0},
                                                       {"USER", kText, 1, 8, 24},
                                                       {"ACCOUNT", kText, 9, 10, 24},
                                                       {"WORK", kText, 4, 12},
                                                       {"SHARE", kFigure, 5},
                                                       {"USE", kFigure, 3, 4},
                                                       {"MEMORY", kFigure, 7, 8},
                                                       {"HELD", kFigure, 6, 7},
                                                       {"PROCS", kFigure, 8},
                                                       {"STATE", kText, 2}});
constexpr auto kProcessColumns = std::to_array<Column>({{"DEVICE", kText, 1},
                                                        {"PID", kFigure, 0, 7},
                                                        {"NAME", kText, 5, 8, 32},
                                                        {"USER", kText, 2, 8, 24},
                                                        {"WORK", kText, 6, 12},
                                                        {"USE", kFigure, 3, 4},
                                                        {"MEMORY", kFigure, 4, 8},
                                                        {"AGE", kFigure, 7, 7}});
constexpr auto kIncidentColumns = std::to_array<Column>({{"DEVICE", kText, 0},
                                                         {"SEVERITY", kText, 2},
                                                         {"RULE", kText, 1},
                                                         {"OPEN", kFigure, 3, 7},
                                                         {"EVIDENCE", kText, 4, 12, 400}});

Cell figure_cell(std::string text, Figure figure) {
  return {std::move(text), figure ? Ink::kPlain : Ink::kFaint, figure};
}

Cell measure_cell(Figure figure, std::string_view unit) { return figure_cell(views::measure(figure, unit), figure); }
Cell use_cell(Figure ratio, bool estimated = false) { return figure_cell(use_of(ratio, estimated), ratio); }
Cell size_cell(std::optional<std::uint64_t> bytes) { return figure_cell(views::size(bytes), bytes); }
Cell name_cell(std::string_view name) {
  return {views::name_or_unknown(name), name.empty() ? Ink::kFaint : Ink::kPlain};
}

Cell age_cell(std::optional<Instant> since, Instant now) {
  return since ? figure_cell(age(now - *since), in_seconds(now - *since)) : name_cell("");
}

// It sorts as the snapshot has it, where 10 follows 9.
Cell device_cell(const Snapshot& snapshot, const Device& device) {
  return {views::device_label(device.info), Ink::kPlain, static_cast<double>(&device - snapshot.devices.data())};
}

// The worst comes first.
double rank_of(Health health) { return -static_cast<double>(health); }

std::string keywords_of(const Run& run) {
  std::string words;
  for (const Field field : kRunFields) {
    if (field != Field::kRun) words.append(value_of(run, field)).append(" ");
  }
  return words;
}

// Whoever holds a whole device has the processes on its slices too.
std::vector<const Process*> processes_on(const Tenant& tenant, const Device& held, std::span<const Device> family) {
  return views::processes_of(tenant, held.info.is_slice() ? std::span(&held, 1) : family);
}

std::string user_of(const Tenant& tenant, const std::vector<const Process*>& processes) {
  const bool is_unseen = !processes.empty() && processes.front()->role == Role::kUnattributed;
  return is_unseen ? std::string(kUnattributed) : tenant.run.owner.user;
}

Cell holders_cell(const History& history, const Device& device, std::span<const Device> family) {
  const auto is_held = [](const Device& some) { return std::ranges::any_of(some.tenants, &Tenant::share); };
  std::vector<std::string> names;
  std::ptrdiff_t idle = 0;
  for (const Tenant& tenant : device.tenants) {
    if (tenant.share == 0) continue;
    const std::string user = user_of(tenant, processes_on(tenant, device, family));
    // The idle ones come first, as they follow the word.
    const auto place = history.idleness(device, tenant) ? names.begin() + idle++ : names.end();
    names.insert(place, user.empty() ? views::work_of(tenant.run) : user);
  }
  if (names.empty()) {
    // A device's slices may be held in its place, and the other way round.
    const bool is_free = device.info.is_slice() ? !is_held(family.front()) : std::ranges::none_of(family, is_held);
    if (!is_free) return {};
    return device.readings.memory_used_bytes ? Cell{"nobody", Ink::kFaint} : name_cell("");
  }
  if (idle == 0) return {join(names, ", ")};
  return {(idle < std::ssize(names) ? std::to_string(idle) + " idle: " : "idle: ") + join(names, ", "), Ink::kWarning};
}

Row device_row(const History& history, const Device& device, std::span<const Device> family) {
  const Readings& now = device.readings;
  const Phrase state = state_of(device, history.now().time);
  const auto of_whole = [&](Figure figure, std::string_view unit) {
    return device.info.is_slice() ? Cell{} : measure_cell(figure, unit);
  };
  const auto past_use = [&history, &device](int width) {
    return sparkline(history.trace(device, Measure::kUse), width);
  };
  const auto fullness = [&device](int width) {
    return gauge(figure_of(device, Measure::kMemory), width, Ink::kMemory);
  };
  Row row{device.info.uuid,
          {&device},
          {device_cell(history.now(), device),
           {model_of(device.info)},
           {state.text, state.ink, rank_of(verdict_of(device))},
           use_cell(now.utilization_ratio),
           {.drawing = past_use},
           figure_cell(memory_of(device), now.memory_used_bytes),
           {.drawing = fullness},
           of_whole(now.power_watts, "W"),
           of_whole(now.temperature_celsius, "C"),
           of_whole(device.telemetry.sm_clock_mhz, "MHz"),
           holders_cell(history, device, family)}};
  row.is_child = device.info.is_slice();
  row.keywords = device.info.model + " ";
  for (const Tenant& tenant : device.tenants) row.keywords += keywords_of(tenant.run);
  for (const Process& process : device.processes) row.keywords += process.name + " ";
  return row;
}

Row holder_row(const History& history, const Device& device, const Tenant& tenant, std::span<const Device> family) {
  const Snapshot& snapshot = history.now();
  const auto processes = processes_on(tenant, device, family);
  const bool is_counted = !processes.empty() || tenant.has_process == false;
  const Phrase activity = activity_of(history, device, tenant);
  const auto idleness = history.idleness(device, tenant);
  Row row{device.info.uuid + " " + tenant.run.key,
          {.device = &device, .tenant = &tenant},
          {device_cell(snapshot, device),
           name_cell(user_of(tenant, processes)),
           {tenant.run.owner.account},
           {views::work_of(tenant.run)},
           figure_cell(share_of(tenant), share_to_ratio(tenant.share)),
           use_cell(tenant.utilization_ratio, tenant.estimated),
           size_cell(tenant.memory_bytes),
           age_cell(tenant.since ? std::optional(to_instant(*tenant.since)) : std::nullopt, snapshot.time),
           is_counted ? figure_cell(std::to_string(processes.size()), processes.size()) : name_cell(""),
           {activity.text, activity.ink, idleness ? Figure(-in_seconds(idleness->length)) : std::nullopt}},
          keywords_of(tenant.run) + device.info.model};
  for (const Process* process : processes) row.keywords += " " + process->name;
  return row;
}

// As its holder has it, with the job's name.
Run run_of(const Process& process, std::span<const Device> family) {
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) {
      if (tenant.run.key == process.run_key) return tenant.run;
    }
  }
  return {.key = process.run_key, .owner = process.owner};
}

Row process_row(const Snapshot& snapshot, const Device& device, const Process& process, const Run& run) {
  const bool is_helper = process.role == Role::kHelper;
  const std::string& user = is_helper ? process.unix_user : run.owner.user;
  return {fmt::format("{} {}", device.info.uuid, process.pid),
          {.device = &device, .process = &process},
          {device_cell(snapshot, device),
           figure_cell(std::to_string(process.pid), process.pid),
           name_cell(process.name),
           name_cell(process.role == Role::kUnattributed ? kUnattributed : user),
           {is_helper ? "(system helper)" : views::work_of(run)},
           use_cell(process.utilization_ratio, process.estimated),
           size_cell(process.memory_bytes),
           age_cell(process.started, snapshot.time)},
          keywords_of(run) + device.info.model};
}

Row incident_row(const Snapshot& snapshot, const Device& device, const Incident& incident) {
  return {device.info.uuid + " " + name_of(incident),
          {.device = &device, .incident = &incident},
          {device_cell(snapshot, device),
           {std::string(to_string(incident.severity)), ink_of(incident.severity), rank_of(incident.severity)},
           {name_of(incident)},
           age_cell(incident.since, snapshot.time),
           {incident.evidence}},
          device.info.model,
          incident.advice};
}

}  // namespace

std::span<const Column> columns_of(Pane pane) {
  constexpr std::array<std::span<const Column>, kPaneCount> kColumns{kDeviceColumns, kHolderColumns, kProcessColumns,
                                                                     kIncidentColumns};
  return kColumns.at(pane);
}

std::array<List, kPaneCount> lists_of(const History& history) {
  const Snapshot& snapshot = history.now();
  std::array<List, kPaneCount> lists{{{"Devices", kDeviceColumns, "No GPU or NPU was found. `gauger doctor` says why."},
                                      {"Holders", kHolderColumns, "Nobody holds a device."},
                                      {"Processes", kProcessColumns, "No process is known to be on a device."},
                                      {"Incidents", kIncidentColumns, "No incident is open.", 2}}};
  for (const auto family : families_of(std::span(snapshot.devices))) {
    for (const Device& device : family) {
      lists[kDevices].rows.push_back(device_row(history, device, family));
      for (const Tenant& tenant : device.tenants) {
        lists[kHolders].rows.push_back(holder_row(history, device, tenant, family));
      }
      for (const Process& process : device.processes) {
        lists[kProcesses].rows.push_back(process_row(snapshot, device, process, run_of(process, family)));
      }
      for (const Incident& incident : device.incidents) {
        lists[kIncidents].rows.push_back(incident_row(snapshot, device, incident));
      }
    }
  }
  return lists;
}

}  // namespace gauger::top
