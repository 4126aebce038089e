#include "client/event_reader.h"

#include "base/error.h"
#include "base/text.h"
#include "wire/snapshot_json.h"

namespace gauger::client {

std::vector<Event> EventReader::read(std::string_view bytes) {
  constexpr std::string_view kData = "data:";
  constexpr std::size_t kLongestLine = std::size_t{16} << 20;

  unread_.append(bytes);
  if (bytes.find('\n') == std::string_view::npos) {
    if (unread_.size() > kLongestLine) throw Error("an event is longer than " + count_of(kLongestLine, "byte"));
    return {};
  }
  std::vector<Event> events;
  auto lines = split(unread_, '\n');
  const std::size_t incomplete = lines.back().size();
  lines.pop_back();
  // An event's JSON is one line, and has its id and its kind too.
  for (const std::string_view line : lines) {
    if (line.starts_with(kData)) events.push_back(wire::event_from_json(line.substr(kData.size())));
  }
  unread_.erase(0, unread_.size() - incomplete);
  return events;
}

}  // namespace gauger::client
