#include "api/event_stream.h"

#include "base/error.h"
#include "base/text.h"
#include "wire/snapshot_json.h"

namespace gauger::api {
namespace {

EventId id_from(const std::string& text) {
  const auto id = parse_number<EventId>(text);
  if (!id || *id < 0) throw UsageError(quote(text) + " is not an event's id; 0 begins at the oldest that is kept");
  return *id;
}

EventId start_of(const engine::EventLog& log, const http::Request& request) {
  EventId after = log.last();
  for (const auto& [name, value] : request.parameters) {
    if (name != "after") throw UsageError("/api/v1/events takes no parameter but after=ID");
    after = id_from(value);
  }
  // A browser that connects again keeps its first URL, and adds this.
  return request.last_event_id.empty() ? after : id_from(request.last_event_id);
}

}  // namespace

http::Response event_stream(const engine::EventLog& log, const http::Request& request) {
  auto next = [&log, after = start_of(log, request)](bool is_quiet) mutable {
    std::string text;
    for (const Event& event : log.after(after)) {
      after = event.id;
      text += "id: " + std::to_string(after) + "\nevent: " + event.kind + "\ndata: " + wire::event_json(event) + "\n\n";
    }
    return text.empty() && is_quiet ? ": alive\n\n" : text;
  };
  return {200, "text/event-stream", ": listening\n\n", {{"Cache-Control", "no-store"}}, next};
}

}  // namespace gauger::api
