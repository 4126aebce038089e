#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "http/address.h"
#include "http/limits.h"
#include "http/message.h"

namespace gauger::http {

class Service {
 public:
  virtual ~Service() = default;
  // Slow requests are answered on threads of their own, so that they never hold up the quick ones. Those are
  // answered on the one I/O thread, and must not block.
  virtual bool is_slow(const Request& request) const = 0;
  // Of a slow request: its place in `capacity().lanes`.
  virtual std::size_t lane_of(const Request& /*request*/) const { return 0; }
  virtual Capacity capacity() const { return {}; }
  // Asked before a body is read that is longer than kMaxBodyBytes, or whose length is not told. Must not block.
  virtual Admission admit(const Request& /*head*/, std::optional<std::size_t> /*length*/) { return kMaxBodyBytes; }
  // Called from several threads at once. An exception becomes status 500.
  virtual Response answer(const Request& request) = 0;
};

// PEM files. With them, every TCP listener speaks TLS.
struct Tls {
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
};

// Serves on its own threads until it is destroyed.
class Server {
 public:
  // Binds every address or throws an Error that names the cause. `service` outlives it.
  Server(const std::vector<Address>& addresses, const Tls& tls, Service& service, Duration idle_time = kMaxIdleTime);
  // Waits for the answers under way.
  ~Server();

  // With the port that the system chose in place of 0.
  std::vector<Address> addresses() const;
  // Has each stream asked for more. Called from any thread.
  void wake_streams();
  // Closes the listeners and removes their socket files at once, without waiting for answers under way.
  void stop_listening();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::http
