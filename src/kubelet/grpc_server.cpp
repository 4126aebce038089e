#include "kubelet/grpc_server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <vector>

#include "base/error.h"

namespace gauger::kubelet::grpc {

Server::Server(const std::filesystem::path& socket, Handler handler)
    : listener_({.socket_path = socket}),
      handler_(std::move(handler)),
      bell_(std::make_shared<Descriptor>(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))) {
  if (!*bell_) throw system_failure("cannot make an eventfd");
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void Server::serve(const std::stop_token& stop) {
  const std::function<void()> wake = [bell = bell_] { ::eventfd_write(bell->get(), 1); };
  const std::stop_callback on_stop(stop, wake);
  std::list<Connection> connections;
  while (!stop.stop_requested()) {
    std::vector<pollfd> awaited{{bell_->get(), POLLIN, 0}, {listener_.descriptor(), POLLIN, 0}};
    for (const Connection& connection : connections) {
      const short events = connection.wants_to_write() ? POLLIN | POLLOUT : POLLIN;
      awaited.push_back({connection.descriptor(), events, 0});
    }
    ::poll(awaited.data(), awaited.size(), -1);
    eventfd_t rings = 0;
    ::eventfd_read(bell_->get(), &rings);
    connections.remove_if([](Connection& connection) { return !connection.advance(); });
    if (awaited[1].revents != 0) admit(connections, wake);
  }
}

void Server::admit(std::list<Connection>& connections, const std::function<void()>& wake) {
  Descriptor socket{::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
  // With no descriptor to spare, the connection goes on waiting, and would wake us again at once.
  if (!socket && (errno == EMFILE || errno == ENFILE)) std::this_thread::sleep_for(std::chrono::milliseconds{100});
  if (socket && http::is_peer_root_or_us(socket.get()) && connections.size() < kMostConnections) {
    connections.emplace_back(std::move(socket), handler_, wake);
  }
}

}  // namespace gauger::kubelet::grpc
