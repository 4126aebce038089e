#pragma once

#include <string>
#include <string_view>

#include "http/message.h"

namespace gauger::http {

// What a request line asks for, decoded.
struct Target {
  std::string path;
  Pairs parameters;

  bool operator==(const Target&) const = default;
};

// Reads `/path?name=value&...`, with or without `http://HOST` before it. Throws UsageError.
Target parse_target(std::string_view text);
std::string to_string(const Target& target);

}  // namespace gauger::http
