#pragma once

#include <string>
#include <string_view>

namespace gauger::http {

// `HOST:PORT`, `[IPV6]:PORT`, `:PORT` (every interface) or `unix:PATH`.
struct Address {
  std::string host;
  int port = 0;
  std::string socket_path;
  // In place of the rest: the descriptor of a TCP socket that already listens, as systemd hands one over.
  int inherited = -1;

  bool is_unix() const { return !socket_path.empty(); }
  bool operator==(const Address&) const = default;
};

// Throws UsageError.
Address parse_address(std::string_view text);
std::string to_string(const Address& address);

// Whether the value of a Host header can only mean this machine, whatever DNS says.
bool names_loopback(std::string_view host);
// Whether a URL's host is `localhost`, `[::1]` or within 127.0.0.0/8, so that a secret sent there stays on this
// machine. It goes by the spelling alone, as what a name resolves to can change between the check and the connection.
bool is_this_machine(std::string_view host);

}  // namespace gauger::http
