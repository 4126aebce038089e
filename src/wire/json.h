#pragma once

#include <nlohmann/json.hpp>

namespace gauger::wire {

using Json = nlohmann::ordered_json;

// In ASCII, so that no name can steer a terminal.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace gauger::wire
