#include "agent/node_object.h"

#include "base/text.h"

namespace gauger::agent {

wire::Json read_node(kube::Api& api, const std::string& node, const std::stop_token& stop) {
  try {
    return api.call({.path = node_path(node)}, stop);
  } catch (const kube::Refusal& refusal) {
    if (refusal.status() != 404) throw;
    throw Error("the cluster has no node " + quote(node) + "; give this one's name with --node-name");
  }
}

wire::Json list_at(const wire::Json& object, const std::string& pointer) {
  const wire::Json list = object.value(wire::Json::json_pointer(pointer), wire::Json());
  return list.is_array() ? list : wire::Json::array();
}

std::string note_of(std::string_view text, bool simulated) {
  constexpr std::size_t kLongestNote = 1024;
  constexpr std::string_view kCut = "...";
  std::string note = (simulated ? "SIMULATED: " : "") + valid_utf8(text);
  if (note.size() <= kLongestNote) return note;
  return std::string(first_bytes(note, kLongestNote - kCut.size())).append(kCut);
}

std::string api_time(Instant time) {
  return cctz::format("%Y-%m-%dT%H:%M:%S", std::chrono::floor<std::chrono::seconds>(time), cctz::utc_time_zone());
}

}  // namespace gauger::agent
