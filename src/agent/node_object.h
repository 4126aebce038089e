#pragma once

#include "agent/diagnosis.h"
#include "kube/api.h"

// What the outlets into Kubernetes share.
namespace gauger::agent {

inline constexpr int kConflict = 409;

inline std::string node_path(const std::string& node) { return "/api/v1/nodes/" + kube::escaped(node); }

// Throws as Api::call does.
wire::Json read_node(kube::Api& api, const std::string& node, const std::stop_token& stop);

// Empty if the object has none.
wire::Json list_at(const wire::Json& object, const std::string& pointer);

// Marked if it is simulated, and no longer than the server lets an Event's note be.
std::string note_of(std::string_view text, bool simulated);

// In UTC, to the second and without the zone.
std::string api_time(Instant time);

}  // namespace gauger::agent
