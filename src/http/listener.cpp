#include "http/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace gauger::http {
namespace {

Descriptor open_socket(int family) {
  return Descriptor{::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

void set_option(const Descriptor& socket, int level, int name, bool on) {
  const int value = on ? 1 : 0;
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

bool is_loopback(const addrinfo& place) {
  if (place.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(place.ai_addr)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(place.ai_addr)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
         IN_LOOPBACKNET;
}

int port_of(const Descriptor& socket) {
  static_assert(offsetof(sockaddr_in6, sin6_port) == offsetof(sockaddr_in, sin_port));
  sockaddr_in6 name{};
  socklen_t size = sizeof name;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&name), &size);
  return ntohs(name.sin6_port);
}

}  // namespace

std::optional<std::string> fault_of_socket_path(const std::string& path) {
  constexpr std::size_t kLongest = sizeof(sockaddr_un::sun_path) - 1;
  if (path.size() <= kLongest) return std::nullopt;
  return "the path has " + std::to_string(path.size()) + " bytes, and a socket's may have " + std::to_string(kLongest) +
         "; choose a shorter one";
}

bool is_peer_root_or_us(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && (peer.uid == 0 || peer.uid == ::geteuid());
}

Listener::Listener(Address address) : address_(std::move(address)) {
  if (address_.inherited >= 0) {
    adopt();
  } else if (address_.is_unix()) {
    bind_unix();
  } else {
    bind_tcp();
  }
  if (::listen(socket_.get(), SOMAXCONN) != 0) fail(errno);
}

void Listener::stop() {
  struct stat now{};
  if (file_ && ::lstat(address_.socket_path.c_str(), &now) == 0 && now.st_dev == file_->st_dev &&
      now.st_ino == file_->st_ino) {
    ::unlink(address_.socket_path.c_str());
  }
  file_.reset();
  // Whoever handed it over goes on listening for our successor.
  if (address_.inherited < 0) ::shutdown(socket_.get(), SHUT_RDWR);
}

void Listener::bind_tcp() {
  const bool everywhere = address_.host.empty();
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const std::string port = std::to_string(address_.port);
  if (const int code = ::getaddrinfo(everywhere ? nullptr : address_.host.c_str(), port.c_str(), &hints, &first)) {
    fail(::gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);

  // One IPv6 socket serves every interface in both families. A name means its IPv4 address, which every client tries.
  std::vector<const addrinfo*> places;
  for (const addrinfo* place = first; place != nullptr; place = place->ai_next) places.push_back(place);
  std::ranges::stable_partition(places,
                                [&](const addrinfo* place) { return (place->ai_family == AF_INET6) == everywhere; });

  int cause = 0;
  for (const addrinfo* place : places) {
    socket_ = open_socket(place->ai_family);
    if (socket_) {
      set_option(socket_, SOL_SOCKET, SO_REUSEADDR, true);
      set_option(socket_, IPPROTO_TCP, TCP_NODELAY, true);
      if (place->ai_family == AF_INET6) set_option(socket_, IPPROTO_IPV6, IPV6_V6ONLY, !everywhere);
    }
    if (socket_ && ::bind(socket_.get(), place->ai_addr, place->ai_addrlen) == 0) {
      reach_ = is_loopback(*place) ? Reach::kLoopback : Reach::kNetwork;
      address_.port = port_of(socket_);
      return;
    }
    cause = errno;
    if (cause != EAFNOSUPPORT && cause != EADDRNOTAVAIL) break;
  }
  fail(cause);
}

void Listener::adopt() {
  socket_ = Descriptor{address_.inherited};
  if (::fcntl(socket_.get(), F_SETFD, FD_CLOEXEC) != 0 || ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK) != 0) {
    throw system_failure("cannot use the socket that was handed over");
  }
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, true);
  reach_ = Reach::kNetwork;
  address_.port = port_of(socket_);
}

void Listener::bind_unix() {
  const std::filesystem::path path = address_.socket_path;
  if (const auto fault = fault_of_socket_path(path)) fail(*fault);
  sockaddr_un place{.sun_family = AF_UNIX};
  path.native().copy(place.sun_path, sizeof place.sun_path);
  const auto* name = reinterpret_cast<const sockaddr*>(&place);

  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) fail("cannot make its folder: " + error.message());

  struct stat file{};
  if (::lstat(path.c_str(), &file) == 0) {
    if (!S_ISSOCK(file.st_mode)) fail("the file exists and is no socket; move it or choose another path");
    const Descriptor probe = open_socket(AF_UNIX);
    if (!probe) fail(errno);
    // EAGAIN comes from a live listener whose queue is full.
    if (::connect(probe.get(), name, sizeof place) == 0 || errno == EAGAIN) fail(EADDRINUSE);
    if (errno != ECONNREFUSED || ::unlink(path.c_str()) != 0) fail(errno);
  }

  socket_ = open_socket(AF_UNIX);
  // Every local user may connect, as on loopback. The folder's mode is the way to keep some out.
  if (!socket_ || ::bind(socket_.get(), name, sizeof place) != 0 ||
      ::fchmodat(AT_FDCWD, path.c_str(), 0666, AT_SYMLINK_NOFOLLOW) != 0 || ::lstat(path.c_str(), &file) != 0) {
    fail(errno);
  }
  file_ = file;
}

void Listener::fail(const std::string& cause) const {
  throw Error("cannot listen on " + printable(to_string(address_)) + ": " + cause);
}

void Listener::fail(int code) const {
  fail(code == EADDRINUSE ? "another program listens there; stop it or choose another address"
                          : std::generic_category().message(code));
}

}  // namespace gauger::http
