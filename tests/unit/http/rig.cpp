#include "unit/http/rig.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

namespace gauger::http {

Response Echo::answer(const Request& request) {
  std::unique_lock lock(mutex_);
  last_ = request;
  if (request.path.ends_with("/fail")) throw Error("no luck");
  if (request.path == "/big") return {.body = std::string(kBigBytes, 'b')};
  if (request.path == "/slow") {
    ++slow_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return released_; });
  }
  return {.content_type = "text/plain", .body = request.path};
}

Request Echo::last_request() {
  const std::lock_guard lock(mutex_);
  return last_;
}

void Echo::await_slow_requests(std::size_t count) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, kPatience, [&] { return slow_ >= count; })) throw Error("too few slow requests came");
}

void Echo::release() {
  const std::lock_guard lock(mutex_);
  released_ = true;
  changed_.notify_all();
}

Response get(const Address& address, std::string_view path) {
  return fetch({.address = to_string(address), .timeout = kPatience}, path, {});
}

RawClient::RawClient() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = kPatience.count() / 1000};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void RawClient::connect(const Address& address) const {
  const sockaddr_in place{AF_INET, htons(static_cast<std::uint16_t>(address.port)), {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0) {
    throw system_failure("cannot connect");
  }
}

void RawClient::send(std::string_view bytes) const {
  if (::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) throw system_failure("cannot send");
}

std::string RawClient::rest() const {
  std::string bytes;
  std::array<char, 65536> block;
  while (const ssize_t count = ::recv(socket_.get(), block.data(), block.size(), 0)) {
    if (count < 0) throw system_failure("cannot receive");
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace gauger::http
