#include "profile/summary_json.h"

namespace gauger::profile {
namespace {

void write_spread(JsonWriter& json, std::string_view name, const Spread& spread) {
  json.key(name).open('{');
  json.key("mean").number(spread.mean).key("lowest").number(spread.lowest).key("highest").number(spread.highest);
  json.key("capacity").number(spread.capacity).close('}');
}

void write_item(JsonWriter& json, const DeviceSummary& summary) {
  const DeviceDescription& device = summary.device;
  json.key("node").text(summary.node).key("uuid").text(device.uuid).key("index").number(device.index);
  json.key("vendor").text(device.vendor).key("model").text(device.model);
  json.key("memory_total_bytes").number(device.memory_total_bytes);
  json.key("used").flag(summary.used).key("estimated").flag(summary.estimated);
  json.key("utilization_ratio").number(summary.utilization_ratio);
  json.key("peak_memory_bytes").number(summary.peak_memory_bytes);
  json.key("energy_joules").number(summary.energy_joules).key("throttled_ratio").number(summary.throttled_ratio);
}

void write_item(JsonWriter& json, const NodeSummary& node) {
  json.key("node").text(node.node).key("covered_ratio").number(node.covered_ratio);
  json.key("cpu_seconds").number(node.cpu_seconds).key("peak_rss_bytes").number(node.peak_rss_bytes);
}

void write_item(JsonWriter& json, const ColumnSummary& summary) {
  const Column& column = summary.column;
  json.key("name").text(column.name).key("kind").text(column.kind == Column::Kind::kCounter ? "counter" : "gauge");
  json.key("unit").text(column.unit);
  write_spread(json, "spread", summary.spread);
  json.key("total").number(summary.total);
}

void write_item(JsonWriter& json, const Verdict& verdict) {
  json.key("tag").text(verdict.tag).key("evidence").text(verdict.evidence).key("advice").text(verdict.advice);
}

template <class Item>
void write_list(JsonWriter& json, std::string_view name, const std::vector<Item>& items) {
  json.key(name).open('[');
  for (const Item& item : items) {
    write_item(json.open('{'), item);
    json.close('}');
  }
  json.close(']');
}

}  // namespace

void write_members(JsonWriter& json, const Summary& summary) {
  json.key("level").text(to_string(summary.level)).key("simulated").flag(summary.simulated);
  json.key("wall_seconds").number(summary.wall_seconds).key("cpu_seconds").number(summary.cpu_seconds);
  json.key("peak_rss_bytes").number(summary.peak_rss_bytes);
  json.key("read_bytes").number(summary.read_bytes).key("written_bytes").number(summary.written_bytes);
  json.key("received_bytes").number(summary.received_bytes).key("sent_bytes").number(summary.sent_bytes);
  json.key("energy_joules").number(summary.energy_joules);
  json.key("energy_is_partial").flag(summary.energy_is_partial).key("power_watts").number(summary.power_watts);
  json.key("peak_processes").number(summary.peak_processes);
  json.key("samples").number(summary.samples).key("missed_samples").number(summary.missed_samples);
  write_spread(json, "cpus", summary.cpus);
  write_spread(json, "memory_bytes", summary.memory_bytes);
  write_spread(json, "pss_bytes", summary.pss_bytes);
  write_spread(json, "gpu_utilization_ratio", summary.gpu_utilization_ratio);
  write_spread(json, "gpu_memory_bytes", summary.gpu_memory_bytes);
  write_list(json, "devices", summary.devices);
  write_list(json, "nodes", summary.nodes);
  write_list(json, "columns", summary.columns);
  write_list(json, "verdicts", summary.verdicts);
  json.key("notes").open('[');
  for (const std::string& note : summary.notes) json.text(note);
  json.close(']');
}

}  // namespace gauger::profile
