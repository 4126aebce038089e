#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "ledger/shipment.h"
#include "model/field.h"
#include "wire/json_shape.h"
#include "wire/snapshot_json.h"

namespace gauger::ledger {
namespace {

using IntLimits = std::numeric_limits<int>;

constexpr std::size_t kDeepestNesting = 16;
constexpr std::size_t kMostEventMembers = 256;
constexpr std::int64_t kLargestInteger = std::numeric_limits<std::int64_t>::max();
// Far above any real bucket's, and low enough for a day of a whole cluster to add up.
constexpr std::int64_t kMostInABucket = 100'000'000'000'000;
constexpr Share kMostGranted = 1'000'000 * kWhole;

[[noreturn]] void refuse_shipment(const std::string& reason) {
  throw UsageError("the shipment is malformed, and nothing of it was stored: " + reason);
}

// A value of a shipment, which knows its place there. It must not outlive the value that it is part of.
class ShippedValue {
 public:
  explicit ShippedValue(const nlohmann::json& json) : json_(json) {}

  bool is_null() const { return json_.is_null(); }
  void require(bool holds, std::string_view otherwise) const {
    if (!holds) refuse_shipment(fmt::format("{} {}", parent_ != nullptr ? path() : "it", otherwise));
  }

  // A member that is missing is null.
  ShippedValue operator[](std::string_view name) const {
    static const nlohmann::json missing;
    require(json_.is_object(), "must be an object");
    const auto found = json_.find(name);
    return {found == json_.end() ? missing : *found, this, name, 0};
  }

  std::size_t size() const {
    require(json_.is_array(), "must be a list");
    return json_.size();
  }
  ShippedValue at(std::size_t place) const { return {json_.at(place), this, {}, place}; }

  template <class Read>
  auto list(const Read& read) const {
    std::vector<std::invoke_result_t<Read, ShippedValue>> items;
    for (std::size_t i = 0, count = size(); i < count; ++i) items.push_back(read(at(i)));
    return items;
  }

  std::vector<std::string> names() const {
    require(json_.is_object(), "must be an object");
    std::vector<std::string> found;
    for (const auto& member : json_.items()) {
      require(is_storable(member.key(), kLongestShippedName), "has a name that is too long, or has a NUL");
      found.push_back(member.key());
    }
    return found;
  }

  bool flag() const {
    require(json_.is_boolean(), "must be true or false");
    return json_.get<bool>();
  }

  std::int64_t integer(std::int64_t least = 0, std::int64_t most = kLargestInteger) const {
    const bool fits =
        json_.is_number_unsigned() ? json_.get<std::uint64_t>() <= kLargestInteger : json_.is_number_integer();
    const std::int64_t value = fits ? json_.get<std::int64_t>() : 0;
    if (!fits || value < least || value > most)
      require(false, fmt::format("must be an integer from {} to {}", least, most));
    return value;
  }

  std::optional<std::int64_t> optional_integer(std::int64_t least = 0, std::int64_t most = kLargestInteger) const {
    return is_null() ? std::nullopt : std::optional(integer(least, most));
  }

  Seconds time() const { return integer(0, kEndOfTime); }

  std::size_t place_in(std::size_t count, std::string_view list) const {
    const auto place = static_cast<std::size_t>(integer());
    if (place >= count) require(false, fmt::format("refers to none of the shipment's {}", list));
    return place;
  }

  Figure figure() const {
    require(is_null() || json_.is_number(), "must be a number");
    return is_null() ? Figure() : json_.get<double>();
  }

  std::string text(std::size_t longest = kLongestShippedName) const {
    if (!json_.is_string() || !is_storable(json_.get_ref<const std::string&>(), longest)) {
      require(false, fmt::format("must be text of at most {} bytes, without a NUL", longest));
    }
    return json_.get<std::string>();
  }

  std::string key() const {
    std::string value = text();
    require(!value.empty(), "must not be empty");
    return value;
  }

 private:
  ShippedValue(const nlohmann::json& json, const ShippedValue* parent, std::string_view name, std::size_t place)
      : json_(json), parent_(parent), name_(name), place_(place) {}

  static bool is_storable(std::string_view text, std::size_t longest) {
    return text.size() <= longest && text.find('\0') == std::string_view::npos;
  }

  std::string path() const {
    std::string whole;
    for (const ShippedValue* step = this; step->parent_ != nullptr; step = step->parent_) {
      whole.insert(0, step->name_.empty() ? fmt::format("[{}]", step->place_) : "." + printable(step->name_));
    }
    return whole.substr(1);
  }

  const nlohmann::json& json_;
  const ShippedValue* parent_ = nullptr;
  std::string_view name_;
  std::size_t place_ = 0;
};

ShippedDevice device_in(const ShippedValue& json) {
  return {json["node"].text(),
          {.uuid = json["uuid"].key(),
           .parent_uuid = json["parent_uuid"].text(),
           .index = static_cast<int>(json["index"].integer(IntLimits::min(), IntLimits::max())),
           .vendor = json["vendor"].text(),
           .model = json["model"].text(),
           .minor = json["minor"].optional_integer(IntLimits::min(), IntLimits::max()),
           .profile = json["profile"].text()}};
}

ShippedRun run_in(const ShippedValue& json) {
  Run run{.key = json["run"].key(),
          .submitted = json["submitted"].optional_integer(-kEndOfTime, kEndOfTime),
          .finished = json["finished"].flag()};
  for (const Field field : kRunFields) {
    if (const auto name = json[to_string(field)]; !name.is_null()) value_of(run, field) = name.text();
  }
  return {std::move(run), json["changed"].flag()};
}

void read_shipped_buckets(const ShippedValue& list, ShippedSpan& span) {
  const Seconds length = span.bucket_seconds;
  list.require((list.size() == 0) == (length == 0), "must be empty if bucket_seconds is 0, and only then");
  if (length == 0) return;
  const Seconds first = round_down(span.time.from, length);
  const Seconds end = round_up(span.time.to, length);
  Seconds started = end - static_cast<Seconds>(list.size()) * length;
  list.require(span.grown ? started >= first : started == first,
               "must cover the span, or the end of one that has grown");
  for (std::size_t i = 0; started < end; ++i, started += length) {
    const ShippedValue bucket = list.at(i);
    bucket.require(bucket.size() == kAmountColumns.size() + 2, "must be a start, nine amounts and a peak");
    bucket.at(0).integer(started, started);
    Amounts& amounts = span.buckets[started];
    std::size_t place = 0;
    for (const auto& column : kAmountColumns) amounts.*column.member = bucket.at(++place).integer(0, kMostInABucket);
    amounts.peak_memory_bytes = bucket.at(++place).optional_integer();
    const DeviceTime held = Int128{span.share} * span.time.within({started, started + length}).length();
    bucket.require(amounts.allocated == held && is_sound_bucket(amounts), "has amounts that do not balance");
  }
}

ShippedSpan span_in(const ShippedValue& json, const Shipment& shipment) {
  const auto* kind = std::ranges::find(kShippedKinds, json["kind"].text());
  json["kind"].require(kind != kShippedKinds.end(), "must be held, unwatched, capacity or down");
  ShippedSpan span{.id = json["id"].integer(1),
                   .kind = static_cast<SpanKind>(kind - kShippedKinds.begin()),
                   .device = json["device"].place_in(shipment.devices.size(), "devices"),
                   .time = {json["from"].time(), json["to"].time()},
                   .share = json["share"].integer(0, kWhole),
                   .granted = json["granted"].integer(0, kMostGranted),
                   .source = json["source"].text(),
                   .bucket_seconds = json["bucket_seconds"].integer(),
                   .grown = json["grown"].flag()};
  if (span.kind == SpanKind::kHeld || span.kind == SpanKind::kUnwatched) {
    span.run = json["run"].place_in(shipment.runs.size(), "runs");
  } else {
    json["run"].require(json["run"].is_null(), "must be null for this kind");
  }
  json.require(!span.time.empty() && span.time.to <= round_down(span.time.from, kDay) + kDay,
               "must end after its start, within that UTC day");
  json["source"].require(span.source != "prometheus", "must be an agent's");
  const bool has_buckets = span.bucket_seconds == kQuarterHour || span.bucket_seconds == kHour;
  json["bucket_seconds"].require(has_buckets || span.bucket_seconds == 0, "must be 0, 900 or 3600");
  json.require(!has_buckets || span.kind != SpanKind::kUnwatched, "can have no buckets, as it was not watched");
  json.require(has_buckets || !span.grown, "cannot have grown, as it has no buckets");
  read_shipped_buckets(json["buckets"], span);
  return span;
}

bool is_event(const std::string& json) {
  try {
    return wire::has_shape_within(json, {kDeepestNesting, kMostEventMembers}) &&
           !wire::event_from_json(json).kind.empty();
  } catch (const Error&) {
    return false;
  }
}

ShippedEvent event_in(const ShippedValue& json) {
  ShippedEvent event{json["node"].text(),
                     json["milliseconds"].integer(0, kEndOfTime * 1000),
                     json["id"].integer(),
                     json["kind"].key(),
                     json["device_uuid"].text(),
                     json["message"].text(kMostShipmentBytes),
                     json["json"].text(kMostShipmentBytes)};
  json["json"].require(event.json.empty() ? event.id == 0 : is_event(event.json), "must be an event's JSON");
  return event;
}

ShippedProcess process_in(const ShippedValue& json, const Shipment& shipment) {
  ProcessSummary stay{.pid = static_cast<int>(json["pid"].integer(IntLimits::min(), IntLimits::max())),
                      .name = json["name"].text(),
                      .seen = {json["from"].time(), json["to"].time()},
                      .peak_memory_bytes = json["peak_memory_bytes"].optional_integer(),
                      .used = json["used"].optional_integer(),
                      .xid_times = json["xid_times"].list([](const ShippedValue& time) { return time.time(); }),
                      .estimated = json["estimated"].flag(),
                      .device_index = json["device_index"].optional_integer(IntLimits::min(), IntLimits::max()),
                      .born = json["born"].optional_integer(-kEndOfTime, kEndOfTime)};
  json["xid_times"].require(stay.xid_times.size() <= kMostXidTimes, "is too long");
  const ShippedValue figures = json["figures"];
  for (const auto& figure : kProcessFigures) stay.figures.*figure.member = figures[figure.name].figure();
  return {json["device"].place_in(shipment.devices.size(), "devices"),
          json["run"].place_in(shipment.runs.size(), "runs"), std::move(stay)};
}

void refuse_repeated_spans(const Shipment& shipment) {
  std::set<std::int64_t> ids;
  std::set<std::tuple<std::string_view, std::string_view, std::string_view, SpanKind, Seconds, std::string_view>> keys;
  for (const ShippedSpan& span : shipment.spans) {
    const ShippedDevice& device = shipment.devices[span.device];
    const auto run = span.run ? std::string_view(shipment.runs[*span.run].run.key) : "";
    if (!ids.insert(span.id).second ||
        !keys.emplace(run, device.node, device.info.uuid, span.kind, span.time.from, span.source).second) {
      refuse_shipment(fmt::format("it has span {} twice", span.id));
    }
  }
}

}  // namespace

bool is_sound_bucket(const Amounts& amounts) {
  const auto is_in_range = [&](const AmountColumn& column) {
    return amounts.*column.member >= 0 && amounts.*column.member <= kMostInABucket;
  };
  return std::ranges::all_of(kAmountColumns, is_in_range) && amounts.estimated <= amounts.used &&
         std::max({amounts.measured(), amounts.metered, amounts.throttled}) <= amounts.allocated;
}

Shipment shipment_from_json(std::string_view text) {
  if (text.size() > kMostShipmentBytes) refuse_shipment(fmt::format("it is longer than {} bytes", kMostShipmentBytes));
  if (!wire::has_shape_within(text, {kDeepestNesting}))
    refuse_shipment(fmt::format("it is nested more than {} deep", kDeepestNesting));
  const auto parsed = nlohmann::json::parse(text, nullptr, false);
  if (parsed.is_discarded()) refuse_shipment("it is not JSON");
  const ShippedValue json(parsed);
  if (const auto version = json["version"].integer(1); version > kShipmentVersion) {
    throw UsageError(
        fmt::format("the shipment is from a newer gauger (version {}, and this hub knows {}); upgrade the hub", version,
                    kShipmentVersion));
  }

  Shipment shipment{
      .origin = json["origin"].key(), .simulated = json["simulated"].flag(), .after = json["after"].integer()};
  shipment.until = json["until"].integer(shipment.after);
  shipment.last = json["last"].flag();
  const ShippedValue ends = json["booked_until"];
  for (const std::string& node : ends.names()) shipment.booked_until[node] = ends[node].time();
  shipment.devices = json["devices"].list(device_in);
  shipment.runs = json["runs"].list(run_in);
  shipment.dropped_spans = json["dropped_spans"].list([](const ShippedValue& id) { return id.integer(1); });
  shipment.spans = json["spans"].list([&](const ShippedValue& span) { return span_in(span, shipment); });
  shipment.events = json["events"].list(event_in);
  shipment.processes = json["processes"].list([&](const ShippedValue& stay) { return process_in(stay, shipment); });
  json.require(shipment.until > shipment.after || shipment.rows() == 0, "has rows, but no new revision");
  refuse_repeated_spans(shipment);
  return shipment;
}

}  // namespace gauger::ledger
