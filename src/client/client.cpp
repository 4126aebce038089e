#include "client/client.h"

#include "wire/object_writer.h"
#include "wire/snapshot_json.h"

namespace gauger::client {
namespace {

constexpr Duration kGreetingTimeout = std::chrono::seconds{2};
constexpr Duration kSnapshotTimeout = std::chrono::seconds{10};
// Longer than an agent gives a query.
constexpr Duration kBooksTimeout = std::chrono::minutes{2};

}  // namespace

bool Client::answers() const {
  try {
    fetch("/healthz", {}, kGreetingTimeout);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::shared_ptr<const Snapshot> Client::snapshot() {
  return std::make_shared<Snapshot>(wire::snapshot_from_json(body_of(fetch("/api/v1/ps", {}, kSnapshotTimeout))));
}

std::string Client::read_books(std::string_view path, const http::Pairs& parameters) const {
  return body_of(fetch(path, parameters, kBooksTimeout));
}

http::Response Client::fetch(std::string_view path, const http::Pairs& parameters, Duration timeout) const {
  http::Peer peer = peer_;
  peer.timeout = timeout;
  return http::fetch(peer, path, parameters);
}

std::string Client::body_of(http::Response response) const {
  if (response.status == 200) return std::move(response.body);
  const auto message = wire::error_from_json(response.body);
  if (!message) throw Error(address() + " answered with HTTP status " + std::to_string(response.status));
  if (response.status == 400) throw UsageError(*message);
  if (response.status == 404) throw NotFound(*message);
  throw Error("the agent at " + address() + " says: " + *message);
}

}  // namespace gauger::client
