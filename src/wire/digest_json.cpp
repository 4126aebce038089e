#include "wire/digest_json.h"

#include <unordered_map>

#include "base/error.h"
#include "base/known_sum.h"
#include "base/version.h"
#include "wire/codec.h"

namespace gauger::wire {
namespace {

using DeviceState = DeviceDigest::State;

// What is left out is read as unknown or empty.
void drop_blanks(Json& json) {
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end();) {
    drop_blanks(*item);
    item = json.is_object() && item->empty() ? json.erase(item) : std::next(item);
  }
}

// Each distinct value once, as text, to be named by its place.
class Catalogue {
 public:
  std::size_t place_of(const Json& value) {
    const auto [entry, is_new] = places_.try_emplace(dump(value), places_.size());
    if (is_new) items_.emplace_back(entry->first);
    return entry->second;
  }
  std::string json() const { return "[" + join(items_, ",") + "]"; }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<std::string_view> items_;
};

Json listed_holder(const HolderDigest& holder) {
  const Owner& owner = holder.owner;
  Json json;
  json["user"] = Encoder::of(owner.user);
  json["account"] = Encoder::of(owner.account);
  json["namespace"] = Encoder::of(owner.namespace_name);
  json["job"] = Encoder::of(owner.job);
  json["job_name"] = Encoder::of(holder.job_name);
  json["pod"] = Encoder::of(owner.pod);
  return json;
}

// The further digits would be most of the compressed answer.
Json short_ratio(std::optional<double> ratio) { return ratio ? Json(std::round(*ratio * 100) / 100) : Json(); }

Json listed_device(const DeviceDigest& device, Catalogue& models, Catalogue& holders) {
  Json json;
  json["index"] = device.index;
  json["model"] = device.model.empty() ? Json() : Json(models.place_of(device.model));
  json["state"] = Encoder::of(device.state);
  json["health"] = Encoder::of(device.health);
  json["utilization_ratio"] = short_ratio(device.utilization_ratio);
  json["memory_ratio"] = short_ratio(device.memory_ratio);
  Json& places = json["holders"] = Json::array();
  for (const HolderDigest& holder : device.holders) {
    const Json place = holders.place_of(listed_holder(holder));
    if (std::find(places.begin(), places.end(), place) == places.end()) places.push_back(place);
  }
  return json;
}

Json fleet_totals(const std::vector<NodeDigest>& nodes) {
  std::array<std::size_t, kDeviceStateNames.size()> in_state{};
  std::size_t devices = 0;
  std::size_t measured = 0;
  double use = 0;
  std::optional<double> watts;
  for (const NodeDigest& node : nodes) {
    devices += node.devices.size();
    for (const DeviceDigest& device : node.devices) {
      ++in_state.at(static_cast<std::size_t>(device.state));
      measured += device.utilization_ratio ? 1 : 0;
      use += device.utilization_ratio.value_or(0);
      add_known(watts, device.power_watts);
    }
  }
  Json json;
  json["nodes"] = nodes.size();
  json["silent_nodes"] = std::ranges::count_if(nodes, [](const NodeDigest& node) { return node.presence.silent; });
  json["devices"] = devices;
  for (const DeviceState state : {DeviceState::kHeld, DeviceState::kFree, DeviceState::kDown, DeviceState::kUnknown}) {
    const auto place = static_cast<std::size_t>(state);
    json[std::string(kDeviceStateNames.at(place)) + "_devices"] = in_state.at(place);
  }
  json["utilization_ratio"] = measured > 0 ? Json(use / static_cast<double>(measured)) : Json();
  json["power_watts"] = Encoder::of(watts);
  return json;
}

Json troubled_device(const DeviceDigest& device, const std::string& node) {
  Json json;
  json["node"] = node;
  json["uuid"] = device.uuid;
  json["index"] = device.index;
  json["model"] = Encoder::of(device.model);
  json["health"] = Encoder::of(device.health);
  json["incidents"] = Encoder::of(device.incidents);
  Json& owners = json["holders"] = Json::array();
  for (const HolderDigest& holder : device.holders) owners.push_back(Encoder::of(holder.owner));
  return json;
}

Json listed_event(const NodeEvent& told) {
  Json json;
  json["time"] = Encoder::of(told.event.time);
  json["node"] = Encoder::of(told.node);
  json["kind"] = Encoder::of(told.event.kind);
  json["device_uuid"] = Encoder::of(told.event.device_uuid);
  json["message"] = Encoder::of(told.event.message);
  return json;
}

Json moment_of(const ClusterDigest& cluster) {
  Json json;
  json["time"] = Encoder::of(cluster.time);
  json["simulated"] = cluster.simulated;
  return json;
}

}  // namespace

std::string digest_json(const NodeDigest& node) {
  Json json = Encoder::of(node);
  drop_blanks(json);
  return dump(json);
}

NodeDigest digest_from_json(std::string_view text) {
  try {
    NodeDigest node;
    Decoder::read(Json::parse(text), node);
    return node;
  } catch (const Json::exception& error) {
    throw Error("a stored snapshot is damaged, until its node sends the next: " + cause_of(error));
  }
}

std::string fleet_json(const ClusterDigest& cluster, const Speaker& speaker) {
  Catalogue models;
  Catalogue holders;
  // One at a time, so that the cluster is never held as a tree.
  std::vector<std::string> nodes;
  nodes.reserve(cluster.nodes.size());
  for (const NodeDigest& node : cluster.nodes) {
    Json json = Encoder::of(node.presence);
    Json& devices = json["devices"] = Json::array();
    for (const DeviceDigest& device : node.devices) devices.push_back(listed_device(device, models, holders));
    nodes.push_back(dump(json));
  }
  Json head = moment_of(cluster);
  head["role"] = speaker.is_hub ? "hub" : "agent";
  head["version"] = version();
  head["timezone"] = Encoder::of(speaker.timezone);
  head["currency"] = Encoder::of(speaker.currency);
  head["totals"] = fleet_totals(cluster.nodes);
  std::string text = dump(head);
  text.pop_back();
  return text + R"(,"models":)" + models.json() + R"(,"holders":)" + holders.json() + R"(,"nodes":[)" +
         join(nodes, ",") + "]}\n";
}

std::string troubles_json(const ClusterDigest& cluster, const std::vector<NodeEvent>& events) {
  Json json = moment_of(cluster);
  for (const char* list : {"nodes", "devices", "events"}) json[list] = Json::array();
  for (const NodeDigest& node : cluster.nodes) {
    if (node.presence.silent || !node.failing_collectors.empty()) {
      Json& listed = json["nodes"].emplace_back(Encoder::of(node.presence));
      listed["failing_collectors"] = Encoder::of(node.failing_collectors);
    }
    for (const DeviceDigest& device : node.devices) {
      if (device.is_troubled()) json["devices"].push_back(troubled_device(device, node.presence.name));
    }
  }
  for (const NodeEvent& event : events) json["events"].push_back(listed_event(event));
  return dump(json) + "\n";
}

}  // namespace gauger::wire
