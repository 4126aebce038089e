#include "wire/snapshot_json.h"

#include <cctz/time_zone.h>

#include "base/error.h"
#include "wire/codec.h"

namespace gauger::wire {
namespace {

Json encode(const Snapshot& snapshot, const Presence& presence) {
  Json json = Encoder::of(snapshot);
  for (Json& device : json["devices"]) device["node"] = Encoder::of(snapshot.node);
  json["nodes"] = Json::array({Encoder::of(presence)});
  return json;
}

// Reads the object, which must have the member `sign`, or with `is_inner` that member.
template <class Kind>
Kind decode(std::string_view text, const std::string& sign, bool is_inner = false) {
  try {
    const Json json = Json::parse(text);
    if (!json.contains(sign)) throw Error("the answer lists no " + sign + "; is that a gauger agent?");
    Kind value;
    Decoder::read(is_inner ? json[sign] : json, value);
    return value;
  } catch (const Json::exception& error) {
    throw Error(std::string("the answer is not a gauger agent's: ") + error.what());
  }
}

}  // namespace

std::string time_text(Instant time) { return cctz::format("%Y-%m-%dT%H:%M:%E3SZ", time, cctz::utc_time_zone()); }

Instant time_from(const std::string& text) {
  std::chrono::system_clock::time_point exact;
  if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), &exact)) {
    throw Error("the agent's answer has a time that is not RFC 3339");
  }
  return std::chrono::floor<Duration>(exact);
}

std::string snapshot_json(const Snapshot& snapshot) {
  Json json = encode(snapshot, presence_of(snapshot));
  json.erase("engine");
  for (Json& device : json["devices"]) drop_details(device);
  return dump(json, 2) + "\n";
}

std::string whole_snapshot_json(const Snapshot& snapshot) {
  return whole_snapshot_json(snapshot, presence_of(snapshot));
}

std::string whole_snapshot_json(const Snapshot& snapshot, const Presence& presence) {
  return dump(encode(snapshot, presence)) + "\n";
}

Snapshot snapshot_from_json(std::string_view text) { return decode<Snapshot>(text, "devices"); }

std::string event_json(const Event& event) { return dump(Encoder::of(event)); }

std::string event_json(const Event& event, const std::string& node) {
  Json json = Encoder::of(event);
  json["node"] = Encoder::of(node);
  return dump(json);
}

Event event_from_json(std::string_view text) { return decode<Event>(text, "kind"); }

std::string stays_json(const std::vector<ProcessSummary>& stays) {
  return dump({{"stays", Encoder::of(stays)}}, 2) + "\n";
}

std::vector<ProcessSummary> stays_from_json(std::string_view text) {
  return decode<std::vector<ProcessSummary>>(text, "stays", true);
}

}  // namespace gauger::wire
