#include "cli/listening.h"

#include <algorithm>

#include "base/log.h"

namespace gauger::cli {

std::vector<http::Address> addresses_in(const std::vector<std::string>& given, std::string_view usual) {
  if (given.empty()) return {http::parse_address(usual)};
  std::vector<http::Address> addresses;
  for (const std::string& text : given) {
    const http::Address address = http::parse_address(text);
    if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
  }
  return addresses;
}

void log_listening(std::span<const http::Address> addresses) {
  for (const http::Address& address : addresses) log_line("listening on " + to_string(address));
}

}  // namespace gauger::cli
