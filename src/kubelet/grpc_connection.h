#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "base/file.h"
#include "kubelet/grpc.h"

struct nghttp2_session;

namespace gauger::kubelet::grpc {

// The answer to one call. Any thread may use it, and none ever waits for the client.
class Reply {
 public:
  struct End {
    Status status = Status::kOk;
    std::string complaint;
  };

  explicit Reply(std::function<void()> wake) : wake_(std::move(wake)) {}

  // It takes the place of an earlier message that has not begun to leave.
  void send(std::string_view message);
  void finish(End end);

  // For the connection: fills `room` with the next bytes, and counts them. Sets `end` once nothing else is left.
  std::size_t take(std::span<std::uint8_t> room, std::optional<End>& end);

 private:
  const std::function<void()> wake_;
  std::mutex mutex_;
  std::string leaving_;
  std::string next_;
  std::optional<End> end_;
};

// Called on the server's thread, so it may not wait. The reply expires when the client has gone.
using Handler = std::function<void(std::string_view method, std::string_view request, const std::weak_ptr<Reply>&)>;

// One client's HTTP/2 connection, used by the server's thread alone.
class Connection {
 public:
  static constexpr std::uint32_t kMostCalls = 16;

  Connection(Descriptor socket, const Handler& handler, std::function<void()> wake);
  Connection(const Connection&) = delete;

  int descriptor() const { return socket_.get(); }
  bool wants_to_write() const;
  // Reads and writes what it can without waiting. False once the connection is over.
  bool advance();

 private:
  struct Callbacks;
  struct Call {
    std::string method;
    std::string body;
    bool is_too_long = false;
    std::shared_ptr<Reply> reply;
  };

  void answer(std::int32_t stream, Call& call);

  Descriptor socket_;
  const Handler& handler_;
  std::function<void()> wake_;
  std::map<std::int32_t, Call> calls_;
  std::shared_ptr<nghttp2_session> session_;
};

}  // namespace gauger::kubelet::grpc
