#pragma once

#include "engine/source.h"
#include "http/fetch.h"

namespace gauger::client {

// A running agent, reached through its HTTP API. Its refusals are thrown as the errors that they were there.
class Client final : public engine::Source {
 public:
  explicit Client(http::Peer peer) : peer_(std::move(peer)) {}

  const std::string& address() const { return peer_.address; }

  // Whether an agent is there, well or not.
  bool answers() const;
  std::shared_ptr<const Snapshot> snapshot() override;
  // The body of one of the routes that read the books.
  std::string read_books(std::string_view path, const http::Pairs& parameters) const;

 private:
  http::Response fetch(std::string_view path, const http::Pairs& parameters, Duration timeout) const;
  std::string body_of(http::Response response) const;

  http::Peer peer_;
};

}  // namespace gauger::client
