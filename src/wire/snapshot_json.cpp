#include "wire/snapshot_json.h"

#include <cctz/time_zone.h>

#include <cmath>

#include "base/error.h"
#include "wire/json.h"
#include "wire/snapshot_members.h"

namespace gauger::wire {
namespace {

template <class Kind>
concept Plain = std::is_arithmetic_v<Kind>;

struct Encoder {
  static Json of(Plain auto value) { return value; }
  static Json of(const std::string& name) { return name.empty() ? Json() : Json(name); }
  static Json of(Duration length) { return in_seconds(length); }
  static Json of(Instant time) { return cctz::format("%Y-%m-%dT%H:%M:%E3SZ", time, cctz::utc_time_zone()); }
  static Json of(Health health) { return to_string(health); }
  static Json of(Process::Role role) { return kRoleNames.at(static_cast<std::size_t>(role)); }
  static Json of(CollectorStatus::State state) { return kCollectorStateNames.at(static_cast<std::size_t>(state)); }
  static Json of(AsRatio<const Share> member) { return share_to_ratio(member.share); }
  static Json of(AsTime<const std::optional<Seconds>> member) {
    return member.seconds ? of(to_instant(*member.seconds)) : Json();
  }

  static Json of(AsTenants<const std::vector<Tenant>> member) {
    Json list = Json::array();
    for (const Tenant& tenant : member.tenants) {
      if ((tenant.share > 0) == member.holding) list.push_back(of(tenant));
    }
    return list;
  }

  template <class Kind>
  static Json of(const std::optional<Kind>& value) {
    return value ? of(*value) : Json();
  }

  template <class Kind>
  static Json of(const std::vector<Kind>& items) {
    Json list = Json::array();
    for (const Kind& item : items) list.push_back(of(item));
    return list;
  }

  template <class Kind>
    requires std::is_class_v<Kind>
  static Json of(const Kind& whole) {
    Json object = Json::object();
    // A device says where it is, as a hub lists those of many nodes together.
    if constexpr (std::is_same_v<Kind, Device>) object["node"] = nullptr;
    visit_members(whole, [&](std::string_view name, const auto& member) { object[std::string(name)] = of(member); });
    return object;
  }
};

struct Decoder {
  static void read(const Json& json, Plain auto& value) { json.get_to(value); }
  static void read(const Json& json, std::string& name) { json.get_to(name); }
  static void read(const Json& json, Duration& length) { length = Duration{std::llround(json.get<double>() * 1000)}; }
  static void read(const Json& json, Health& health) { health = health_named(json.get<std::string>()); }
  static void read(const Json& json, Process::Role& role) { read_word(json, kRoleNames, role); }
  static void read(const Json& json, CollectorStatus::State& state) { read_word(json, kCollectorStateNames, state); }
  static void read(const Json& json, AsRatio<Share> member) {
    member.share = std::llround(json.get<double>() * kWhole);
  }

  static void read(const Json& json, Instant& time) {
    std::chrono::system_clock::time_point exact;
    if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", json.get<std::string>(), cctz::utc_time_zone(), &exact)) {
      throw Error("the agent's answer has a time that is not RFC 3339");
    }
    time = std::chrono::floor<Duration>(exact);
  }

  static void read(const Json& json, AsTime<std::optional<Seconds>> member) {
    Instant time;
    read(json, time);
    member.seconds = to_seconds(time);
  }

  static void read(const Json& json, AsTenants<std::vector<Tenant>> member) { read(json, member.tenants); }

  template <class Kind>
  static void read(const Json& json, std::optional<Kind>& value) {
    read(json, value.emplace());
  }

  template <class Kind>
  static void read(const Json& json, std::vector<Kind>& items) {
    for (const Json& item : json) read(item, items.emplace_back());
  }

  template <class Kind>
    requires std::is_aggregate_v<Kind>
  static void read(const Json& json, Kind& whole) {
    visit_members(whole, [&](std::string_view name, auto&& member) {
      const auto found = json.find(std::string(name));
      if (found != json.end() && !found->is_null()) read(*found, member);
    });
  }

  template <class Word>
  static void read_word(const Json& json, std::span<const std::string_view> names, Word& word) {
    const auto found = std::ranges::find(names, json.get<std::string>());
    if (found != names.end()) word = static_cast<Word>(found - names.begin());
  }
};

}  // namespace

std::string snapshot_json(const Snapshot& snapshot) {
  Json json = Encoder::of(snapshot);
  for (Json& device : json["devices"]) device["node"] = Encoder::of(snapshot.node);
  return dump(json, 2) + "\n";
}

Snapshot snapshot_from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (!json.contains("devices")) throw Error("the answer lists no devices; is that a gauger agent?");
    Snapshot snapshot;
    Decoder::read(json, snapshot);
    return snapshot;
  } catch (const Json::exception& error) {
    throw Error(std::string("the answer is not a gauger agent's: ") + error.what());
  }
}

}  // namespace gauger::wire
