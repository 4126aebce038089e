#include "api/event_stream.h"

#include "base/text.h"
#include "report/request.h"
#include "wire/snapshot_json.h"

namespace gauger::api {
namespace {

EventId id_from(const std::string& text) {
  const auto id = parse_number<EventId>(text);
  if (!id || *id < 0) throw UsageError(quote(text) + " is not an event's id; 0 begins at the oldest that is kept");
  return *id;
}

std::optional<EventId> start_of(const http::Request& request) {
  std::optional<EventId> after;
  for (const auto& [name, value] : request.parameters) {
    if (name == "node") continue;
    if (name != "after") throw UsageError("/api/v1/events takes no parameter but after=ID and node=NAME");
    after = id_from(value);
  }
  // A browser that connects again keeps its first URL, and adds this.
  return request.last_event_id.empty() ? after : id_from(request.last_event_id);
}

}  // namespace

std::string frame_of(const Event& event, const std::string& node) {
  return "id: " + std::to_string(event.id) + "\nevent: " + printable(event.kind) +
         "\ndata: " + wire::event_json(event, node) + "\n\n";
}

http::Response event_stream(Site& site, const http::Request& request) {
  const auto after = start_of(request);
  auto next = [take = site.events(report::only_value(request.parameters, "node").value_or(""), after)](bool is_quiet) {
    const std::string text = take();
    return text.empty() && is_quiet ? ": alive\n\n" : text;
  };
  return {200, "text/event-stream", ": listening\n\n", {}, next};
}

}  // namespace gauger::api
