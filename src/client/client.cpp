#include "client/client.h"

#include "base/sleep.h"
#include "client/event_reader.h"
#include "http/limits.h"
#include "wire/cluster_json.h"
#include "wire/object_writer.h"
#include "wire/snapshot_json.h"

namespace gauger::client {
namespace {

constexpr Duration kGreetingTimeout = std::chrono::seconds{2};
constexpr Duration kSnapshotTimeout = std::chrono::seconds{10};
// Longer than an agent gives a query.
constexpr Duration kBooksTimeout = std::chrono::minutes{2};
constexpr Duration kLongestSilence = 3 * http::kHeartbeat;
// Time for an agent to start again.
constexpr Duration kLongestBreak = std::chrono::seconds{10};
constexpr Duration kBetweenTries{200};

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
  auto response = fetch("/api/v1/snapshot", {}, kSnapshotTimeout);
  // An older agent has only this.
  if (response.status == 404) response = fetch("/api/v1/ps", {}, kSnapshotTimeout);
  // Only a hub wants to be told which node.
  if (response.status == 400 && wire::error_from_json(response.body)) {
    throw IsHub(address() + " is a hub, and this shows one node; connect to that node's agent");
  }
  return std::make_shared<Snapshot>(wire::snapshot_from_json(body_of(std::move(response))));
}

ClusterSnapshot Client::cluster(const std::string& node) const {
  return wire::cluster_from_json(read_books("/api/v1/ps", node.empty() ? http::Pairs{} : http::Pairs{{"node", node}}));
}

std::vector<ProcessSummary> Client::process(int pid) {
  return wire::stays_from_json(body_of(fetch("/api/v1/process", {{"pid", std::to_string(pid)}}, kBooksTimeout)));
}

void Client::listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) {
  for (Duration broke_at = system_clock().uptime(); !stop.stop_requested(); sleep_for(kBetweenTries, stop)) {
    EventReader reader;
    bool was_answered = false;
    bool is_in_listener = false;
    const auto take = [&](std::string_view bytes) {
      was_answered = is_in_listener = true;
      for (const Event& event : reader.read(bytes)) {
        if (stop.stop_requested()) break;
        hear(event);
        after = event.id;
      }
      is_in_listener = false;
    };

    std::string cause = address() + " sends no events";
    http::Response response;
    try {
      const http::Pairs parameters{{"after", std::to_string(after)}};
      response = http::fetch_stream(peer_with(kLongestSilence), "/api/v1/events", parameters, take, stop);
    } catch (const Error& error) {
      if (is_in_listener) throw;
      cause = error.what();
    }
    if (stop.stop_requested()) return;
    body_of(std::move(response));
    if (was_answered) broke_at = system_clock().uptime();
    if (system_clock().uptime() - broke_at > kLongestBreak) throw Error("the agent has gone away: " + cause);
  }
}

std::string Client::read_books(std::string_view path, const http::Pairs& parameters) const {
  return body_of(fetch(path, parameters, kBooksTimeout));
}

http::Peer Client::peer_with(Duration timeout) const {
  http::Peer peer = peer_;
  peer.timeout = timeout;
  return peer;
}

http::Response Client::fetch(std::string_view path, const http::Pairs& parameters, Duration timeout) const {
  return http::fetch(peer_with(timeout), path, parameters);
}

std::string Client::body_of(http::Response response) const {
  if (response.status == 200) return std::move(response.body);
  const auto message = wire::error_from_json(response.body);
  if (!message) throw Error(address() + " answered with HTTP status " + std::to_string(response.status));
  if (response.status == 400) throw UsageError(*message);
  if (response.status == 404) throw NotFound(*message);
  throw Error(address() + " says: " + *message);
}

}  // namespace gauger::client
