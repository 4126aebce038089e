#pragma once

#include <list>
#include <thread>

#include "http/listener.h"
#include "kubelet/grpc_connection.h"

namespace gauger::kubelet::grpc {

// Serves a Unix socket on a thread of its own, to root and to this user. Its destructor hangs up on every client.
class Server {
 public:
  static constexpr std::size_t kMostConnections = 16;

  // Throws an Error that names the socket and the cause.
  Server(const std::filesystem::path& socket, Handler handler);

 private:
  void serve(const std::stop_token& stop);
  void admit(std::list<Connection>& connections, const std::function<void()>& wake);

  http::Listener listener_;
  Handler handler_;
  // A reply may ring it after the server has gone.
  std::shared_ptr<Descriptor> bell_;
  std::jthread thread_;
};

}  // namespace gauger::kubelet::grpc
