#include "http/server.h"

#include <algorithm>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <list>
#include <thread>

#include "base/error.h"
#include "base/log.h"
#include "http/connection.h"
#include "http/gzip.h"
#include "http/listener.h"
#include "http/pool.h"
#include "http/tls.h"

namespace gauger::http {
namespace {

namespace asio = boost::asio;
using Code = boost::system::error_code;

// How long a listener rests when the process has no descriptor or memory for another connection.
constexpr Duration kShortagePause{100};

// Asio only waits here: its own accept would leave the connections open in the programs that we start.
struct Door {
  Door(asio::io_context& io, const Address& address)
      : listener(address), arrivals(io, listener.descriptor()), pause(io) {}
  ~Door() { arrivals.release(); }

  Listener listener;
  asio::posix::stream_descriptor arrivals;
  asio::steady_timer pause;
  bool in_shortage = false;
};

Response failure(const std::exception& error) {
  log_line(std::string("cannot answer a request: ") + error.what());
  return text_response(500, error.what());
}

Response busy(const std::string& what, const std::string& limit) {
  Response response = text_response(503, "too many " + what + " (the limit is " + limit + "): try again shortly");
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace

struct Server::State {
  State(Service& served, Duration idle) : service(served), capacity(served.capacity()), idle_time(idle) {
    for (const Lane& lane : capacity.lanes) pools.emplace_back(lane.threads, lane.most_waiting);
  }

  void run() {
    for (Door& door : doors) await(door);
    while (!io.stopped()) {
      try {
        io.run();
      } catch (const std::exception& error) {
        log_line(std::string("dropped a connection: ") + error.what());
      }
    }
  }

  void await(Door& door) {
    door.arrivals.async_wait(asio::posix::stream_descriptor::wait_read, [this, &door](const Code&) { accept(door); });
  }

  void accept(Door& door) {
    if (!listening) return;
    const int descriptor = ::accept4(door.listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    const int cause = descriptor < 0 ? errno : 0;
    std::erase_if(connections, [](const std::weak_ptr<Connection>& weak) {
      const auto connection = weak.lock();
      return !connection || !connection->is_open();
    });

    const bool shortage = cause == EMFILE || cause == ENFILE || cause == ENOBUFS || cause == ENOMEM;
    if (shortage && !close_idlest()) {
      if (!door.in_shortage) log_line(system_failure("cannot accept connections for now", cause).what());
      door.in_shortage = true;
      door.pause.expires_after(kShortagePause);
      door.pause.async_wait([this, &door](const Code&) { await(door); });
      return;
    }
    await(door);
    if (descriptor < 0) return;
    door.in_shortage = false;
    if (connections.size() >= capacity.connections) close_idlest();
    welcome(descriptor, door.listener.reach());
  }

  void welcome(int descriptor, Reach reach) {
    Connection::Socket socket(io);
    Code error;
    if (socket.assign({AF_UNSPEC, 0}, descriptor, error)) {
      ::close(descriptor);
      return;
    }
    const auto marked = [reach,
                         is_owner = reach == Reach::kUnixSocket && is_peer_root_or_us(descriptor)](Request request) {
      request.reach = reach;
      request.is_from_owner = is_owner;
      return request;
    };
    const auto connection = std::make_shared<Connection>(
        std::move(socket), idle_time,
        [this, marked](Request head, std::optional<std::size_t> length) {
          return admit(marked(std::move(head)), length);
        },
        [this, marked](const std::shared_ptr<Connection>& from, Request request) {
          dispatch(from, marked(std::move(request)));
        });
    connections.push_back(connection);
    tls.has_value() && reach != Reach::kUnixSocket ? connection->start(*tls) : connection->start();
  }

  // False if all wait for their answers.
  bool close_idlest() {
    const auto deadline = [](const std::weak_ptr<Connection>& weak) { return weak.lock()->deadline(); };
    const auto idlest = std::ranges::min_element(connections, {}, deadline);
    if (idlest == connections.end() || deadline(*idlest) == Connection::Time::max()) return false;
    idlest->lock()->close();
    return true;
  }

  std::vector<std::shared_ptr<Connection>> streams() const {
    std::vector<std::shared_ptr<Connection>> streaming;
    for (const auto& weak : connections) {
      if (auto connection = weak.lock(); connection && connection->is_streaming()) streaming.push_back(connection);
    }
    return streaming;
  }

  Admission admit(const Request& head, std::optional<std::size_t> length) {
    Admission admission = service.admit(head, length);
    const auto* most = std::get_if<std::size_t>(&admission);
    if (most == nullptr || *most <= kMaxBodyBytes) return admission;
    std::size_t held = std::min(*most, length.value_or(*most));
    for (const auto& weak : connections) {
      if (const auto connection = weak.lock()) held += connection->admitted_bytes();
    }
    if (held <= kMaxHeldBodyBytes) return admission;
    return busy("long requests are under way", std::to_string(kMaxHeldBodyBytes) + " bytes");
  }

  void dispatch(const std::shared_ptr<Connection>& connection, Request request) {
    try {
      if (!service.is_slow(request)) return deliver(*connection, answer(request));
      const std::size_t lane = service.lane_of(request);
      if (!queue(pools.at(lane), connection, std::move(request))) {
        const Lane& full = capacity.lanes[lane];
        connection->reply(busy(std::string(full.name) + " are waiting", std::to_string(full.most_waiting)));
      }
    } catch (const std::exception& error) {
      connection->reply(failure(error));
    }
  }

  bool queue(Pool& pool, std::shared_ptr<Connection> connection, Request request) {
    return pool.try_run([this, connection = std::move(connection), request = std::move(request)]() mutable {
      // The connection is moved along, so that it ends on the I/O thread.
      asio::post(io, [this, connection = std::move(connection), response = answer(request)]() mutable {
        deliver(*connection, std::move(response));
      });
    });
  }

  void deliver(Connection& connection, Response response) const {
    const bool is_refused = response.stream && streams().size() >= kMaxStreams;
    connection.reply(is_refused ? busy("streams are open", std::to_string(kMaxStreams)) : std::move(response));
  }

  Response answer(const Request& request) {
    try {
      return encoded_for(request, service.answer(request));
    } catch (const std::exception& error) {
      return failure(error);
    }
  }

  Service& service;
  const Capacity capacity;
  const Duration idle_time;
  std::optional<asio::ssl::context> tls;
  asio::io_context io;
  // Slow answers are still to be sent after the listeners have stopped.
  asio::executor_work_guard<asio::io_context::executor_type> running{io.get_executor()};
  std::list<Door> doors;
  std::atomic<bool> listening = true;
  // Each of these is alive whenever accept() has just swept them.
  std::vector<std::weak_ptr<Connection>> connections;
  std::deque<Pool> pools;
  std::thread thread;
};

Server::Server(const std::vector<Address>& addresses, const Tls& tls, Service& service, Duration idle_time)
    : state_(std::make_unique<State>(service, idle_time)) {
  if (TlsContext context = load_tls(tls)) state_->tls.emplace(context.release());
  for (const Address& address : addresses) state_->doors.emplace_back(state_->io, address);
  state_->thread = std::thread([state = state_.get()] { state->run(); });
}

Server::~Server() {
  stop_listening();
  state_->io.stop();
  state_->thread.join();
}

std::vector<Address> Server::addresses() const {
  std::vector<Address> addresses;
  for (const Door& door : state_->doors) addresses.push_back(door.listener.address());
  return addresses;
}

void Server::wake_streams() {
  asio::post(state_->io, [state = state_.get()] {
    for (const auto& connection : state->streams()) connection->pump();
  });
}

void Server::stop_listening() {
  if (!state_->listening.exchange(false)) return;
  for (Door& door : state_->doors) door.listener.stop();
}

}  // namespace gauger::http
