#pragma once

#include <atomic>

#include "gang/watcher.h"
#include "hub/upkeep.h"
#include "wire/cluster_json.h"

namespace gauger::hub {

// A cluster's books and its nodes' latest snapshots, for api::Routes to serve. All that it knows is in the ledger, so
// several may share one. For any thread.
class Hub final : public api::Site {
 public:
  // `ledger` is a file or a URL. It is made if need be. Throws if it is no ledger, but not if it is only away.
  Hub(const std::filesystem::path& ledger, const Clock& clock);

  // Begins the upkeep. `on_events` should wake the server's streams, and is not called after stop().
  void start(std::function<void()> on_events) { upkeep_.start(std::move(on_events)); }
  void stop() { upkeep_.stop(); }
  // Call it before anything is served, with a watcher that outlives the server.
  void show_gangs_of(const gang::Watcher& watcher) { gangs_ = &watcher; }

  // As if it had been shipped, with the next to come after `interval`.
  void take(const Snapshot& snapshot, Duration interval = wire::kUsualSnapshotInterval);

  api::Role role() const override { return api::Role::kHub; }
  http::Capacity capacity() const override;
  std::optional<std::size_t> lane_of(api::Route route, const http::Request& request) const override;
  std::string metrics() override;
  std::optional<std::string> ailment() override;
  std::string ps_json(const std::string& node) override;
  std::string snapshot_json(const std::string& node) override;
  std::vector<ProcessSummary> process(const std::string& node, int pid) override;
  ClusterDigest digest(bool only_troubled) override;
  Stream events(const std::string& node, std::optional<EventId> after) override;
  std::vector<NodeEvent> latest_events(std::size_t count) override;
  std::string read_books(const std::function<std::string(ledger::Ledger&)>& read) override;
  http::Response answer_own(api::Route route, const http::Request& request) override;

 private:
  // What has come by one ship route with the right token.
  struct Intake {
    std::atomic<std::uint64_t> taken;
    std::atomic<std::uint64_t> refused;
    std::atomic<std::uint64_t> failed;
    std::atomic<std::uint64_t> bytes;
  };

  // Returns what `work` does with a connection.
  template <class Work>
  auto ask(const Work& work);
  void take_json(std::string_view snapshot);

  const Clock& clock_;
  Stores stores_;
  EventFeed events_;
  Intake shipments_;
  Intake snapshots_;
  const gang::Watcher* gangs_ = nullptr;
  Upkeep upkeep_;
};

}  // namespace gauger::hub
