#include "profile/description_json.h"

namespace gauger::profile {
namespace {

void write_levels(JsonWriter& json, const Description& description) {
  json.key("levels").open('{');
  for (const auto& [level, capacity] : description.levels) {
    json.key(to_string(level)).open('{');
    json.key("cpus").number(capacity.cpus).key("memory_bytes").number(capacity.memory_bytes);
    if (capacity.address_space_bytes) json.key("address_space_bytes").number(capacity.address_space_bytes);
    json.close('}');
  }
  json.close('}');
}

void write_devices(JsonWriter& json, const Description& description) {
  json.key("devices").open('[');
  for (const auto& device : description.devices) {
    json.open('{').key("uuid").text(device.uuid).key("index").number(device.index);
    json.key("vendor").text(device.vendor).key("model").text(device.model);
    json.key("memory_total_bytes").number(device.memory_total_bytes).close('}');
  }
  json.close(']');
}

void write_columns(JsonWriter& json, const Description& description) {
  json.key("columns").open('[');
  for (const auto& column : description.columns) {
    json.open('{').key("name").text(column.name);
    json.key("kind").text(column.kind == Column::Kind::kCounter ? "counter" : "gauge");
    json.key("unit").text(column.unit).close('}');
  }
  json.close(']');
}

}  // namespace

void write_members(JsonWriter& json, const Description& description) {
  json.key("node").text(description.node).key("pid").number(description.pid).key("uid").number(description.uid);
  json.key("slurm_job").text(description.slurm_job).key("sampler_pid").number(description.sampler_pid);
  json.key("interval_seconds").number(in_seconds(description.interval));
  json.key("affinity").open('[');
  for (const int cpu : description.affinity) json.number(cpu);
  json.close(']').key("system_cpus").number(description.system_cpus);
  write_levels(json, description);
  write_devices(json, description);
  json.key("simulated").flag(description.simulated);
  json.key("own_collectors").open('[');
  for (const auto& name : description.own_collectors) json.text(name);
  json.close(']');
  write_columns(json, description);
}

}  // namespace gauger::profile
