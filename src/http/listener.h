#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "base/file.h"
#include "http/address.h"
#include "http/message.h"

namespace gauger::http {

// Why no Unix socket can have that path, if none can.
std::optional<std::string> fault_of_socket_path(const std::string& path);

// Whether root or our own user is at the other end of a Unix socket.
bool is_peer_root_or_us(int socket);

// A listening socket that never blocks.
class Listener {
 public:
  // Throws an Error that names the cause.
  explicit Listener(Address address);
  ~Listener() { stop(); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  // With the port that the system chose in place of 0.
  const Address& address() const { return address_; }
  Reach reach() const { return reach_; }
  int descriptor() const { return socket_.get(); }

  // Frees the address for others. The descriptor stays valid, so another thread may be waiting on it.
  void stop();

 private:
  void bind_tcp();
  void bind_unix();
  void adopt();
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail(int code) const;

  Address address_;
  Reach reach_ = Reach::kUnixSocket;
  Descriptor socket_;
  // The socket file that we made. One that has taken its place is not ours to remove.
  std::optional<struct stat> file_;
};

}  // namespace gauger::http
