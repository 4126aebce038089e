#pragma once

// nlohmann_json is slow to compile, so include this only in the sources that write or read JSON.

#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "wire/json.h"
#include "wire/members.h"

// `Encoder::of(value)` is the JSON of any of the model's values, and `Decoder::read` its inverse. What is unknown,
// an empty name included, is null.
namespace gauger::wire {

// RFC 3339 in UTC, to the millisecond.
std::string time_text(Instant time);
Instant time_from(const std::string& text);

// Short and printable. nlohmann_json's message quotes the text that it could not read.
std::string cause_of(const std::exception& error);

template <class Kind>
concept Plain = std::is_arithmetic_v<Kind>;
template <class Word>
concept Named = requires(Word word) { names_of(word); };

struct Encoder {
  static Json of(Plain auto value) { return value; }
  static Json of(const std::string& name) { return name.empty() ? Json() : Json(name); }
  static Json of(Duration length) { return in_seconds(length); }
  static Json of(Instant time) { return time_text(time); }
  static Json of(Health health) { return to_string(health); }
  static Json of(Named auto word) { return names_of(word)[static_cast<std::size_t>(word)]; }
  static Json of(AsId<const EventId> member) { return member.id == 0 ? Json() : Json(std::to_string(member.id)); }
  static Json of(AsSecond<const Seconds> member) { return of(to_instant(member.seconds)); }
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
  static Json of(const std::shared_ptr<const Kind>& shared) {
    return shared ? of(*shared) : Json();
  }

  template <class Kind>
  static Json of(const std::vector<Kind>& items) {
    Json list = Json::array();
    for (const Kind& item : items) list.push_back(of(item));
    return list;
  }

  static Json of(AsNumber<const Figure> member) {
    constexpr double kExactlyWhole = 9e15;
    const Figure& figure = member.figure;
    const bool is_whole = figure && std::abs(*figure) < kExactlyWhole && std::trunc(*figure) == *figure;
    return is_whole ? Json(static_cast<std::int64_t>(*figure)) : of(figure);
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

// Leaves of a device's JSON what `ps` shows.
inline void drop_details(Json& device) {
  for (const char* detail : {"telemetry", "facts", "breaches", "xid_tallies"}) device.erase(detail);
}

struct Decoder {
  static void read(const Json& json, bool& flag) { json.get_to(flag); }
  static void read(const Json& json, std::floating_point auto& value) { json.get_to(value); }

  // nlohmann_json would cast whatever number it has.
  template <std::integral Number>
  static void read(const Json& json, Number& value) {
    const auto take = [&](auto whole) {
      if (!std::in_range<Number>(whole)) refuse_number(json);
      value = static_cast<Number>(whole);
    };
    if (json.is_number_unsigned()) return take(json.get<std::uint64_t>());
    take(json.is_number_integer() ? json.get<std::int64_t>() : scaled(json, 1));
  }

  static std::int64_t scaled(const Json& json, double factor) {
    const double product = json.get<double>() * factor;
    if (std::abs(product) >= 0x1p53) refuse_number(json);
    return std::llround(product);
  }

  [[noreturn]] static void refuse_number(const Json& json) {
    throw Error("the answer has the number " + dump(json) + ", which is out of its range");
  }

  static void read(const Json& json, std::string& name) { json.get_to(name); }
  static void read(const Json& json, Duration& length) { length = Duration{scaled(json, 1000)}; }
  static void read(const Json& json, Health& health) { health = health_named(json.get<std::string>()); }
  static void read(const Json& json, Instant& time) { time = time_from(json.get<std::string>()); }
  static void read(const Json& json, AsId<EventId> member) {
    member.id = parse_number<EventId>(json.get<std::string>()).value_or(0);
  }
  static void read(const Json& json, AsRatio<Share> member) { member.share = scaled(json, kWhole); }

  static void read(const Json& json, AsSecond<Seconds> member) {
    member.seconds = to_seconds(time_from(json.get<std::string>()));
  }

  static void read(const Json& json, AsTime<std::optional<Seconds>> member) {
    read(json, AsSecond{member.seconds.emplace()});
  }

  static void read(const Json& json, AsNumber<Figure> member) { read(json, member.figure); }
  static void read(const Json& json, AsTenants<std::vector<Tenant>> member) { read(json, member.tenants); }

  template <class Kind>
  static void read(const Json& json, std::optional<Kind>& value) {
    read(json, value.emplace());
  }

  template <class Kind>
  static void read(const Json& json, std::vector<Kind>& items) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, items.emplace_back());
  }

  template <class Kind>
    requires std::is_aggregate_v<Kind>
  static void read(const Json& json, Kind& whole) {
    const auto& members = json.get_ref<const Json::object_t&>();
    visit_members(whole, [&](std::string_view name, auto&& member) {
      const auto found = std::ranges::find_if(members, [name](const auto& given) { return given.first == name; });
      if (found != members.end() && !found->second.is_null()) read(found->second, member);
    });
  }

  template <class Kind>
  static void read(const Json& json, std::shared_ptr<const Kind>& shared) {
    Kind value;
    read(json, value);
    shared = std::make_shared<const Kind>(std::move(value));
  }

  // A word of a later release leaves the default.
  template <Named Word>
  static void read(const Json& json, Word& word) {
    const auto names = names_of(word);
    const auto found = std::ranges::find(names, json.get<std::string>());
    if (found != names.end()) word = static_cast<Word>(found - names.begin());
  }
};

}  // namespace gauger::wire
