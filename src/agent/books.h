#pragma once

#include "agent/ledger_writer.h"
#include "engine/watch.h"

namespace gauger::agent {

// The ledger of an agent that keeps one.
class Books {
 public:
  // Throws if the ledger is damaged, has another agent, or is not for devices like those of `first`.
  Books(const std::filesystem::path& file, const Snapshot& first);

  // What the agents before left there. It is given once.
  engine::Watch::Past take_past() { return std::move(past_); }
  LedgerWriter& writer() { return writer_; }

  // Writes what waits, if the ledger will take it soon.
  void catch_up();
  // For the end. Tries for a while, and throws if the ledger will not take what is left.
  void close();

 private:
  ledger::Ledger ledger_;
  ledger::Role role_;
  engine::Watch::Past past_;
  LedgerWriter writer_;
};

}  // namespace gauger::agent
