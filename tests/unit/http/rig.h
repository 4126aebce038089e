#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "base/file.h"
#include "http/fetch.h"
#include "http/server.h"
#include "support/scratch.h"

namespace gauger::http {

// It only ends a test that has already failed.
inline constexpr Duration kPatience = std::chrono::seconds{20};

// Answers with the path. `/slow` waits for release(), `/big` is kBigBytes long and `/fail` throws.
class Echo : public Service {
 public:
  static constexpr std::size_t kBigBytes = std::size_t{16} << 20;

  bool is_slow(const Request& request) const override { return request.path.starts_with("/slow"); }
  Response answer(const Request& request) override;

  Request last_request();
  void await_slow_requests(std::size_t count);
  void release();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Request last_;
  std::size_t slow_ = 0;
  bool released_ = false;
};

// A server on a port and a Unix socket of its own.
struct Rig {
  explicit Rig(const Tls& tls = {}, Duration idle_time = kMaxIdleTime)
      : server({{.host = "127.0.0.1"}, socket}, tls, echo, idle_time) {}
  ~Rig() { echo.release(); }

  test::Scratch scratch;
  Address socket{.socket_path = scratch.path() / "s"};
  Echo echo;
  Server server;
  Address tcp = server.addresses().front();
};

Response get(const Address& address, std::string_view path = "/");

// A client on 127.0.0.1 that sends any bytes.
class RawClient {
 public:
  RawClient();
  explicit RawClient(const Address& address) : RawClient() { connect(address); }

  void connect(const Address& address) const;
  void send(std::string_view bytes) const;
  // All that comes until the server hangs up. Throws if it never does.
  std::string rest() const;
  // Sends a GET of `path`, as the last request.
  void ask(const std::string& path) const { send("GET " + path + " HTTP/1.0\r\n\r\n"); }

 private:
  Descriptor socket_;
};

}  // namespace gauger::http
