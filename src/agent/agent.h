#pragma once

#include "agent/ledger_writer.h"
#include "agent/owner_totals.h"
#include "api/routes.h"

namespace gauger::agent {

// Keeps one node's books and its newest snapshot. `tick` is called from one thread; the rest from any.
class Agent final : public api::Backend {
 public:
  // `first` is a snapshot just taken from `engine`. Throws if the ledger is damaged, has another agent, or is not
  // for devices of this kind.
  Agent(engine::Source& engine, const std::shared_ptr<const Snapshot>& first, const std::filesystem::path& ledger,
        Duration interval, const Clock& clock);

  void tick();
  // For the end. Tries for a while, and throws if the ledger will not take what is left.
  void flush();

  std::shared_ptr<const Snapshot> snapshot() override;
  std::vector<views::OwnerTotal> totals() override;
  bool is_alive() override;
  std::unique_ptr<ledger::Ledger> open_books() override;

 private:
  void record(const std::shared_ptr<const Snapshot>& snapshot);
  void log_changes(std::vector<CollectorStatus> collectors);

  engine::Source& engine_;
  const Clock& clock_;
  Duration interval_;
  ledger::Ledger ledger_;
  Descriptor role_;
  engine::Bookkeeper bookkeeper_;
  LedgerWriter writer_;
  std::map<std::string, CollectorStatus::State> logged_states_;

  std::mutex mutex_;
  std::shared_ptr<const Snapshot> newest_;
  OwnerTotals totals_;
};

}  // namespace gauger::agent
