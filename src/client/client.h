#pragma once

#include "engine/feed.h"
#include "http/fetch.h"
#include "model/cluster.h"

namespace gauger::client {

// What shows one node was asked of a hub.
class IsHub : public Error {
 public:
  using Error::Error;
};

// A running agent or hub, reached through its HTTP API. Its refusals are thrown as the errors that they were there.
class Client : public engine::Feed {
 public:
  explicit Client(http::Peer peer) : peer_(std::move(peer)) {}

  const std::string& address() const { return peer_.address; }

  // Whether an agent is there, well or not.
  bool answers() const;
  // Throws IsHub.
  std::shared_ptr<const Snapshot> snapshot() override;
  // Of a hub: that node, or all if the name is empty.
  ClusterSnapshot cluster(const std::string& node) const;
  std::vector<ProcessSummary> process(int pid) override;
  // It goes on where it was if the agent comes back soon after a break.
  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override;
  // The body of one of the routes that read the books.
  std::string read_books(std::string_view path, const http::Pairs& parameters) const;

 private:
  http::Peer peer_with(Duration timeout) const;
  http::Response fetch(std::string_view path, const http::Pairs& parameters, Duration timeout) const;
  std::string body_of(http::Response response) const;

  http::Peer peer_;
};

}  // namespace gauger::client
