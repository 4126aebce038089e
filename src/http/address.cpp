#include "http/address.h"

#include <arpa/inet.h>

#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace gauger::http {
namespace {

constexpr std::string_view kUnixPrefix = "unix:";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";

[[noreturn]] void refuse(std::string_view text, const std::string& cause) {
  throw UsageError(quote(text) + " is not an address: " + cause);
}

}  // namespace

Address parse_address(std::string_view text) {
  if (text.starts_with(kUnixPrefix)) {
    if (text == kUnixPrefix) refuse(text, "the socket's path is missing");
    return {.socket_path = std::string(text.substr(kUnixPrefix.size()))};
  }
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']') || text.find('/') != std::string_view::npos) {
    refuse(text, "write HOST:PORT or unix:PATH");
  }
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) refuse(text, "the port must be a number from 0 to 65535");

  std::string_view host = text.substr(0, colon);
  std::string allowed(kNameCharacters);
  if (host.find(':') != std::string_view::npos) {
    if (!host.starts_with('[') || !host.ends_with(']')) refuse(text, "write IPv6 in brackets, as in [::1]:9455");
    host = host.substr(1, host.size() - 2);
    allowed += ":%";
  }
  if (host.find_first_not_of(allowed) != std::string_view::npos) refuse(text, quote(host) + " is no host name");
  return {.host = std::string(host), .port = *port};
}

std::string to_string(const Address& address) {
  if (address.is_unix()) return std::string(kUnixPrefix) + address.socket_path;
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + address.host + "]" : address.host) + ":" + std::to_string(address.port);
}

bool names_loopback(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && !host.ends_with(']')) host = host.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    in6_addr six{};
    const std::string number(host.substr(1, host.size() - 2));
    return ::inet_pton(AF_INET6, number.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
  }
  if (host.ends_with('.')) host.remove_suffix(1);
  return is_this_machine(host) || to_lower(host).ends_with(".localhost");
}

bool is_this_machine(std::string_view host) {
  const std::string name = to_lower(host);
  in_addr four{};
  if (::inet_pton(AF_INET, name.c_str(), &four) == 1) return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return name == "localhost" || name == "[::1]";
}

}  // namespace gauger::http
