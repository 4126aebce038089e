#include "ledger/shipment.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "model/field.h"

namespace gauger::ledger {
namespace {

using Written = nlohmann::json;

// A hub refuses a longer name, and PostgreSQL a NUL. Neither may hold up a node's books.
std::string fit_to_ship(std::string_view text, std::size_t longest = kLongestShippedName) {
  std::string fit = valid_utf8(text);
  std::erase(fit, '\0');
  fit.resize(first_bytes(fit, longest).size());
  return fit;
}

template <class Number>
Written number_or_null(const std::optional<Number>& number) {
  return number ? Written(*number) : Written();
}

Written written(const ShippedDevice& device) {
  const DeviceInfo& info = device.info;
  return {{"node", fit_to_ship(device.node)},
          {"uuid", fit_to_ship(info.uuid)},
          {"vendor", fit_to_ship(info.vendor)},
          {"parent_uuid", fit_to_ship(info.parent_uuid)},
          {"model", fit_to_ship(info.model)},
          {"profile", fit_to_ship(info.profile)},
          {"index", info.index},
          {"minor", number_or_null(info.minor)}};
}

Written written(const ShippedRun& shipped) {
  const Run& run = shipped.run;
  Written json{{"submitted", number_or_null(run.submitted)}, {"finished", run.finished}, {"changed", shipped.changed}};
  for (const Field field : kRunFields) {
    if (!value_of(run, field).empty()) json[std::string(to_string(field))] = fit_to_ship(value_of(run, field));
  }
  return json;
}

Written written(const ShippedSpan& span) {
  Written buckets = Written::array();
  for (const auto& [started, amounts] : span.buckets) {
    Written& bucket = buckets.emplace_back(Written::array({started}));
    for (const auto& column : kAmountColumns) bucket.push_back(static_cast<std::int64_t>(amounts.*column.member));
    bucket.push_back(number_or_null(amounts.peak_memory_bytes));
  }
  return {{"id", span.id},
          {"kind", kShippedKinds.at(static_cast<std::size_t>(span.kind))},
          {"device", span.device},
          {"run", number_or_null(span.run)},
          {"from", span.time.from},
          {"to", span.time.to},
          {"share", span.share},
          {"granted", span.granted},
          {"source", fit_to_ship(span.source)},
          {"bucket_seconds", span.bucket_seconds},
          {"grown", span.grown},
          {"buckets", std::move(buckets)}};
}

Written written(const ShippedEvent& event) {
  return {{"node", fit_to_ship(event.node)},
          {"milliseconds", event.milliseconds},
          {"id", event.id},
          {"kind", fit_to_ship(event.kind)},
          {"device_uuid", fit_to_ship(event.device_uuid)},
          {"message", fit_to_ship(event.message, kMostShipmentBytes)},
          {"json", event.json}};
}

Written written(const ShippedProcess& process) {
  const ProcessSummary& stay = process.stay;
  Written figures = Written::object();
  for (const auto& figure : kProcessFigures) {
    if (const auto value = stay.figures.*figure.member) figures[std::string(figure.name)] = *value;
  }
  return {{"device", process.device},
          {"run", process.run},
          {"pid", stay.pid},
          {"name", fit_to_ship(stay.name)},
          {"from", stay.seen.from},
          {"to", stay.seen.to},
          {"born", number_or_null(stay.born)},
          {"device_index", number_or_null(stay.device_index)},
          {"peak_memory_bytes", number_or_null(stay.peak_memory_bytes)},
          {"used", number_or_null(std::optional<std::int64_t>(stay.used))},
          {"estimated", stay.estimated},
          {"xid_times", stay.xid_times},
          {"figures", std::move(figures)}};
}

template <class Item>
Written written(const std::vector<Item>& items) {
  Written list = Written::array();
  for (const Item& item : items) list.push_back(written(item));
  return list;
}

}  // namespace

std::string shipment_json(const Shipment& shipment) {
  Written booked_until = Written::object();
  for (const auto& [node, time] : shipment.booked_until) booked_until[fit_to_ship(node)] = time;
  const Written json{{"version", kShipmentVersion},
                     {"origin", shipment.origin},
                     {"simulated", shipment.simulated},
                     {"after", shipment.after},
                     {"until", shipment.until},
                     {"last", shipment.last},
                     {"booked_until", std::move(booked_until)},
                     {"devices", written(shipment.devices)},
                     {"runs", written(shipment.runs)},
                     {"dropped_spans", shipment.dropped_spans},
                     {"spans", written(shipment.spans)},
                     {"events", written(shipment.events)},
                     {"processes", written(shipment.processes)}};
  return json.dump(-1, ' ', false, Written::error_handler_t::replace);
}

std::string receipt_json(const Receipt& receipt) {
  const Written json{{"taken", receipt.taken},
                     {"revision", receipt.cursor.revision},
                     {"complete_revision", receipt.cursor.complete_revision},
                     {"complete_until", receipt.cursor.complete_until}};
  return json.dump() + "\n";
}

Receipt receipt_from_json(std::string_view text) {
  try {
    const Written json = Written::parse(text);
    return {json.at("taken").get<bool>(),
            {json.at("revision").get<Revision>(), json.at("complete_revision").get<Revision>(),
             json.at("complete_until").get<Seconds>()}};
  } catch (const Written::exception&) {
    throw Error("the answer is not a gauger hub's; check the hub's URL");
  }
}

std::string reason_in(std::string_view refusal) {
  const Written json = Written::parse(refusal, nullptr, false);
  const bool has_reason = json.contains("error") && json["error"].is_string();
  const std::string reason = has_reason ? json["error"].get<std::string>() : std::string(trim(refusal));
  constexpr std::size_t kLongestReason = 300;
  return printable(fit_to_ship(reason, kLongestReason));
}

}  // namespace gauger::ledger
