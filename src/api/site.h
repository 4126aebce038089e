#pragma once

#include "api/route_list.h"
#include "base/error.h"
#include "http/limits.h"
#include "http/message.h"
#include "ledger/ledger.h"
#include "model/cluster.h"
#include "model/process_summary.h"

namespace gauger::api {

inline constexpr const char* kJson = "application/json";

// What the routes show: one node, or a cluster. Called from several threads at once. An empty `node` was not given, and
// one that is not known throws NotFound.
class Site {
 public:
  // Gives the next few events as `frame_of` writes them, or none. It never blocks.
  using Stream = std::function<std::string()>;

  virtual ~Site() = default;

  virtual Role role() const = 0;
  virtual http::Capacity capacity() const = 0;
  // The lane of `capacity` that answers it; nothing if it never blocks.
  virtual std::optional<std::size_t> lane_of(Route route, const http::Request& request) const = 0;

  virtual std::string metrics() = 0;
  // Why /healthz fails, if it does.
  virtual std::optional<std::string> ailment() = 0;

  virtual std::string ps_json(const std::string& node) = 0;
  virtual std::string snapshot_json(const std::string& node) = 0;
  virtual std::vector<ProcessSummary> process(const std::string& node, int pid) = 0;
  // With `only_troubled`, it may leave out the nodes that have nothing wrong.
  virtual ClusterDigest digest(bool only_troubled) = 0;

  virtual Stream events(const std::string& node, std::optional<EventId> after) = 0;
  // Newest first.
  virtual std::vector<NodeEvent> latest_events(std::size_t count) = 0;

  // Returns what `read` does.
  virtual std::string read_books(const std::function<std::string(ledger::Ledger&)>& read) = 0;

  // A route that only its role serves.
  virtual http::Response answer_own(Route route, const http::Request& request) = 0;
};

}  // namespace gauger::api
