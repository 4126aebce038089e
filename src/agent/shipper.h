#pragma once

#include <future>
#include <mutex>
#include <thread>

#include "http/fetch.h"
#include "model/snapshot.h"
#include "settings/settings.h"

namespace gauger::agent {

// Sends the ledger and the snapshots to a hub, each on a thread of its own, so that a hub which is slow or away delays
// no tick, and catching up no snapshot. Nothing waits in memory: the ledger is the queue.
class Shipper {
 public:
  using SnapshotSource = std::function<std::shared_ptr<const Snapshot>()>;

  // Throws if the hub's URL, the token or the authority's file will not do. It asks the hub nothing yet.
  explicit Shipper(const settings::Settings& settings);

  void start(const std::filesystem::path& ledger, SnapshotSource snapshot);
  // For the end, after which the program leaves. Ships what is left of the ledger, and returns why it could not.
  std::optional<std::string> finish(Duration patience);

  CollectorStatus status() const;

 private:
  // How the last try of one of the two went.
  struct Outcome {
    bool was_tried = false;
    std::optional<std::string> failure;
    // The hub asked for another try.
    bool was_busy = false;
  };

  void ship_ledger(const std::filesystem::path& file, const std::stop_token& stop);
  std::string deliver(std::string_view path, std::string_view body, Duration timeout) const;
  Outcome attempt(Outcome& noted, const std::function<void()>& work);

  http::Peer hub_;
  Duration ship_interval_;
  Duration snapshot_interval_;

  mutable std::mutex mutex_;
  Outcome of_ledger_;
  Outcome of_snapshots_;
  std::uint64_t errors_ = 0;

  std::promise<std::optional<std::string>> last_failure_;
  std::jthread ledger_thread_;
  std::jthread snapshot_thread_;
};

}  // namespace gauger::agent
