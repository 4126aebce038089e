#include "wire/cluster_json.h"

#include <map>
#include <set>

#include "base/error.h"
#include "wire/codec.h"
#include "wire/json_shape.h"

namespace gauger::wire {
namespace {

constexpr const char* kIntervalMember = "snapshot_interval_seconds";
constexpr double kLongestSnapshotInterval = kHour;
constexpr std::size_t kLongestNodeName = 253;
constexpr std::size_t kMostNodeDevices = 1024;
constexpr std::size_t kDeepestSnapshot = 16;
constexpr std::size_t kMostSnapshotMembers = 256;
constexpr std::size_t kMostSnapshotObjects = 32'768;
// Parts of a whole that were rounded one by one may add up to a little more.
constexpr double kHighestRatio = 1.001;

void demand(bool holds, std::string_view otherwise) {
  if (!holds) throw UsageError(std::string(otherwise));
}

void check_snapshot_shape(std::string_view text) {
  static const std::string too_large = "it has more than " + count_of(kDeepestSnapshot, "level") + ", " +
                                       count_of(kMostSnapshotObjects, "object") + ", or " +
                                       count_of(kMostSnapshotMembers, "member") + " in one";
  demand(text.find('\0') == std::string_view::npos, "it has a NUL byte");
  demand(has_shape_within(text, {kDeepestSnapshot, kMostSnapshotMembers, kMostSnapshotObjects}), too_large);
}

bool is_ratio(std::optional<double> value) { return !value || (*value >= 0 && *value <= kHighestRatio); }

void check_shipped(const Snapshot& snapshot) {
  const std::string& node = snapshot.node;
  demand(!node.empty() && node.size() <= kLongestNodeName && node.find('\0') == std::string::npos,
         "its node needs a name of at most " + count_of(kLongestNodeName, "byte") + ", without NUL");
  demand(snapshot.time > Instant{} && snapshot.time < to_instant(kEndOfTime), "it needs a time between 1970 and 2200");
  std::set<std::string_view> uuids;
  for (const Device& device : snapshot.devices) {
    demand(!device.info.uuid.empty() && uuids.insert(device.info.uuid).second, "each device needs a UUID of its own");
    demand(is_ratio(device.readings.utilization_ratio), "a device's utilization_ratio is not from 0 to 1");
    for (const Tenant& tenant : device.tenants) {
      demand(is_ratio(share_to_ratio(tenant.share)), "a share is not from 0 to 1");
    }
  }
}

ShippedSnapshot read_shipped(std::string_view text) {
  check_snapshot_shape(text);
  const Json json = Json::parse(text);
  demand(json.contains("devices") && json["devices"].is_array(), "it lists no devices");
  demand(json["devices"].size() <= kMostNodeDevices, "it lists more than " + count_of(kMostNodeDevices, "device"));
  ShippedSnapshot shipped;
  Decoder::read(json, shipped.snapshot);
  check_shipped(shipped.snapshot);
  if (json.contains(kIntervalMember)) {
    const auto seconds = json[kIntervalMember].get<double>();
    demand(seconds > 0 && seconds <= kLongestSnapshotInterval, "its interval is not between 0 and an hour");
    Decoder::read(json[kIntervalMember], shipped.interval);
  }
  return shipped;
}

// A member of the answer whose items each have a line, so that a cluster is never held as a tree.
class Lines {
 public:
  Lines(std::string& text, std::string_view name) : text_(text) {
    text_.append(",\n  \"").append(name).append("\": [");
  }
  void add(const Json& item) { text_.append(text_.back() == '[' ? "\n    " : ",\n    ").append(dump(item)); }
  void close() { text_ += text_.back() == '[' ? "]" : "\n  ]"; }

 private:
  std::string& text_;
};

}  // namespace

std::string shipped_snapshot_json(const Snapshot& snapshot, Duration interval) {
  Json json = Encoder::of(snapshot);
  json[kIntervalMember] = Encoder::of(interval);
  return dump(json);
}

ShippedSnapshot shipped_snapshot_from_json(std::string_view text) {
  try {
    return read_shipped(text);
  } catch (const std::exception& error) {
    throw UsageError("the snapshot is refused: " + cause_of(error));
  }
}

std::string cluster_json(const ClusterSnapshot& cluster) {
  const Json blindness = cluster.nodes.size() == 1 ? Encoder::of(cluster.nodes[0].snapshot.blindness) : Json();
  std::string text = "{\n  \"time\": " + dump(Encoder::of(cluster.time)) +
                     ",\n  \"node\": null,\n  \"simulated\": " + dump(cluster.simulated) +
                     ",\n  \"blindness\": " + dump(blindness);
  Lines nodes(text, "nodes");
  for (const NodeSnapshot& node : cluster.nodes) nodes.add(Encoder::of(node.presence));
  nodes.close();

  Lines devices(text, "devices");
  for (const auto& [presence, snapshot] : cluster.nodes) {
    for (const Device& device : snapshot.devices) {
      Json json = Encoder::of(device);
      json["node"] = presence.name;
      drop_details(json);
      devices.add(json);
    }
  }
  devices.close();

  Lines collectors(text, "collectors");
  for (const auto& [presence, snapshot] : cluster.nodes) {
    for (const CollectorStatus& collector : snapshot.collectors) {
      Json json = Encoder::of(collector);
      json["node"] = presence.name;
      collectors.add(json);
    }
  }
  collectors.close();
  return text + "\n}\n";
}

ClusterSnapshot cluster_from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    ClusterSnapshot cluster{time_from(json.at("time").get<std::string>()), json.at("simulated").get<bool>()};
    std::map<std::string, std::size_t> places;
    for (const Json& item : json.at("nodes")) {
      auto& [presence, snapshot] = cluster.nodes.emplace_back();
      Decoder::read(item, presence);
      snapshot = {.time = cluster.time, .node = presence.name, .simulated = cluster.simulated};
      if (json.at("blindness").is_string()) Decoder::read(json["blindness"], snapshot.blindness);
      places[presence.name] = cluster.nodes.size() - 1;
    }
    const auto home_of = [&](const Json& item) -> Snapshot& {
      return cluster.nodes[places.at(item.at("node").get<std::string>())].snapshot;
    };
    for (const Json& item : json.at("devices")) Decoder::read(item, home_of(item).devices.emplace_back());
    for (const Json& item : json.at("collectors")) Decoder::read(item, home_of(item).collectors.emplace_back());
    return cluster;
  } catch (const std::exception& error) {
    throw Error("the answer is not a gauger hub's: " + cause_of(error));
  }
}

}  // namespace gauger::wire
