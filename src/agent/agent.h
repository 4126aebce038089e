#pragma once

#include "agent/books.h"
#include "agent/owner_totals.h"
#include "api/routes.h"

namespace gauger::agent {

// Watches one node, and keeps its books. `tick` is called from one thread; the rest from any.
class Agent final : public api::Backend {
 public:
  // A private one serves a single program. It only reads the ledger, so it can run beside another, and logs nothing.
  enum class Kind { kBookkeeping, kPrivate };

  // `first` is a snapshot just taken from `engine`. Throws as Books does.
  Agent(engine::Source& engine, const std::shared_ptr<const Snapshot>& first, const std::filesystem::path& ledger,
        Duration interval, const Clock& clock, Kind kind = Kind::kBookkeeping);

  // Shows one more collector in its snapshots, and logs its changes. Called before any other thread uses the agent.
  void add_collector(std::function<CollectorStatus()> status) { own_collectors_.push_back(std::move(status)); }

  // Returns the snapshot that it took.
  std::shared_ptr<const Snapshot> tick();
  // For the end. Tries for a while, and throws if the ledger will not take what is left.
  void flush();

  std::shared_ptr<const Snapshot> snapshot() override;
  std::vector<ProcessSummary> process(int pid) override;
  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    watch_.listen(after, hear, stop);
  }
  const engine::EventLog& events() override { return watch_.events(); }
  std::vector<views::OwnerTotal> totals() override;
  bool is_alive() override;
  std::unique_ptr<ledger::Ledger> open_books() override;

 private:
  void record(const std::shared_ptr<const Snapshot>& snapshot);
  void log_changes(std::vector<CollectorStatus> collectors);

  engine::Source& engine_;
  Duration interval_;
  std::filesystem::path ledger_;
  std::string node_;
  bool simulated_;
  // Null for a private agent.
  std::unique_ptr<Books> books_;
  engine::Watch watch_;
  std::vector<std::function<CollectorStatus()>> own_collectors_;
  std::map<std::string, CollectorStatus::State> logged_states_;

  std::mutex mutex_;
  OwnerTotals totals_;
};

}  // namespace gauger::agent
