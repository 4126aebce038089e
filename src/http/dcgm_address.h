#pragma once

#include <string>
#include <string_view>

namespace gauger::http {

// Turns DCGM's `/PATH`, `unix://PATH` and `tcp://HOST:PORT` into our forms, and leaves any other as it is.
inline std::string from_dcgm_address(std::string_view text) {
  constexpr std::string_view kUnix = "unix://";
  constexpr std::string_view kTcp = "tcp://";
  if (text.starts_with('/')) return "unix:" + std::string(text);
  if (text.starts_with(kUnix)) return "unix:" + std::string(text.substr(kUnix.size()));
  return std::string(text.substr(text.starts_with(kTcp) ? kTcp.size() : 0));
}

}  // namespace gauger::http
