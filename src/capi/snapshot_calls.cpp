#include "base/text.h"
#include "capi/boundary.h"
#include "capi/rows.h"
#include "capi/session.h"

using namespace gauger;
using namespace gauger::capi;

// Every row is made at once, so any number of threads may read it.
struct gauger_snapshot {  // NOLINT(readability-identifier-naming)
  explicit gauger_snapshot(std::shared_ptr<const Snapshot> taken) : model(std::move(taken)) {
    for (const Device& device : model->devices) {
      devices.push_back(device_row(device));
      statuses.push_back(status_row(device));
      for (const Tenant& tenant : device.tenants) holders.push_back(holder_row(device, tenant, owners));
      for (const Process& process : device.processes) processes.push_back(process_row(device, process, owners));
      for (const Incident& incident : device.incidents) incidents.push_back(incident_row(device, incident));
      for (const Link& link : device.facts.links) links.push_back(link_row(device, link));
    }
    for (const CollectorStatus& collector : model->collectors) collectors.push_back(collector_row(collector));
  }

  const Device& device_named(const char* uuid) const {
    const Device* device = find_device(*model, &needed(uuid, "uuid"));
    if (device == nullptr) throw NotFound("there is no device " + quote(uuid));
    return *device;
  }

  std::shared_ptr<const Snapshot> model;
  Owners owners;
  std::vector<gauger_device> devices;
  std::vector<gauger_status> statuses;
  std::vector<gauger_holder> holders;
  std::vector<gauger_process> processes;
  std::vector<gauger_incident> incidents;
  std::vector<gauger_link> links;
  std::vector<gauger_collector> collectors;
};

namespace {

const char* uuid_in(const gauger_device& row) { return row.uuid; }
const char* uuid_in(const auto& row) { return row.device_uuid; }

template <class Row>
int list(const gauger_snapshot* snapshot, std::vector<Row> gauger_snapshot::* rows, const char* uuid, Row* items,
         size_t capacity, size_t* count) {
  return guarded([&] {
    needed(count, "count") = 0;
    const gauger_snapshot& taken = needed(snapshot, "snapshot");
    const Device* only = uuid == nullptr ? nullptr : &taken.device_named(uuid);
    const auto wanted = [&](const Row& row) { return only == nullptr || only->info.uuid == uuid_in(row); };
    copy_out(taken.*rows, wanted, items, capacity, count);
  });
}

}  // namespace

int gauger_snapshot_take(gauger_session* session, gauger_snapshot** snapshot) {
  return guarded([&] {
    needed(snapshot, "snapshot") = nullptr;
    const auto feed = Session::behind(session).feed();
    do_deafly([&] { *snapshot = new gauger_snapshot(feed->snapshot()); });
  });
}

void gauger_snapshot_free(gauger_snapshot* snapshot) { delete snapshot; }

int gauger_get_devices(const gauger_snapshot* snapshot, const char* uuid, gauger_device* devices, size_t capacity,
                       size_t* count) {
  return list(snapshot, &gauger_snapshot::devices, uuid, devices, capacity, count);
}

int gauger_get_status(const gauger_snapshot* snapshot, const char* uuid, gauger_status* statuses, size_t capacity,
                      size_t* count) {
  return list(snapshot, &gauger_snapshot::statuses, uuid, statuses, capacity, count);
}

int gauger_get_holders(const gauger_snapshot* snapshot, const char* uuid, gauger_holder* holders, size_t capacity,
                       size_t* count) {
  return list(snapshot, &gauger_snapshot::holders, uuid, holders, capacity, count);
}

int gauger_get_processes(const gauger_snapshot* snapshot, const char* uuid, gauger_process* processes, size_t capacity,
                         size_t* count) {
  return list(snapshot, &gauger_snapshot::processes, uuid, processes, capacity, count);
}

int gauger_get_incidents(const gauger_snapshot* snapshot, const char* uuid, gauger_incident* incidents, size_t capacity,
                         size_t* count) {
  return list(snapshot, &gauger_snapshot::incidents, uuid, incidents, capacity, count);
}

int gauger_get_topology(const gauger_snapshot* snapshot, const char* uuid, gauger_link* links, size_t capacity,
                        size_t* count) {
  return list(snapshot, &gauger_snapshot::links, uuid, links, capacity, count);
}

int gauger_get_collectors(const gauger_snapshot* snapshot, gauger_collector* collectors, size_t capacity,
                          size_t* count) {
  return guarded([&] {
    copy_out(needed(snapshot, "snapshot").collectors, [](const auto&) { return true; }, collectors, capacity, count);
  });
}

int gauger_get_engine(const gauger_snapshot* snapshot, gauger_engine* engine) {
  return guarded([&] { Output(engine, 1).add(engine_row(*needed(snapshot, "snapshot").model)); });
}

int gauger_get_telemetry(const gauger_snapshot* snapshot, const char* uuid, const char* name, double* value) {
  return guarded([&] {
    needed(value, "value") = figure_of(std::nullopt);
    const Telemetry& telemetry = needed(snapshot, "snapshot").device_named(uuid).telemetry;
    const std::string_view wanted = &needed(name, "name");
    const auto* const figure = std::ranges::find(kTelemetryFigures, wanted, &NamedFigure<Telemetry>::name);
    if (figure == kTelemetryFigures.end()) throw NotFound("there is no reading " + quote(wanted));
    *value = figure_of(telemetry.*(figure->member));
  });
}

const char* gauger_telemetry_name(size_t index) {
  return index < kTelemetryFigures.size() ? literal_of(kTelemetryFigures[index].name) : nullptr;
}
