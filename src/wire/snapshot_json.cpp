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
    throw Error("the answer is not a gauger agent's: " + cause_of(error));
  }
}

}  // namespace

std::string time_text(Instant time) { return cctz::format("%Y-%m-%dT%H:%M:%E3SZ", time, cctz::utc_time_zone()); }

Instant time_from(const std::string& text) {
  const auto parse = [&](auto time) {
    if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), &time)) {
      throw Error("the agent's answer has a time that is not RFC 3339");
    }
    return time;
  };
  // In seconds first, as cctz lets a finer unit overflow.
  const Seconds seconds = parse(cctz::time_point<cctz::seconds>{}).time_since_epoch().count();
  if (seconds < -kEndOfTime || seconds > kEndOfTime) {
    throw Error("the agent's answer has the time " + quote(text) + ", which is not between 1970 and 2200");
  }
  return std::chrono::floor<Duration>(parse(std::chrono::system_clock::time_point{}));
}

std::string cause_of(const std::exception& error) {
  constexpr std::size_t kLongestCause = 200;
  return printable(std::string_view(error.what()).substr(0, kLongestCause));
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
