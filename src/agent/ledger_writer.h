#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "ledger/ledger.h"
#include "model/sample.h"

namespace gauger::agent {

// Writes postings on a thread of its own, so that a slow, full or locked ledger never delays a tick. What the ledger
// does not take waits in memory for the next try.
class LedgerWriter {
 public:
  // It alone uses `ledger` from now on, and writes once every `period`.
  LedgerWriter(ledger::Ledger& ledger, Duration period);
  ~LedgerWriter();

  void submit(Postings postings);
  // Writes now, and returns whether all that was submitted is in the ledger before `patience` has run out.
  bool flush(Duration patience);
  CollectorStatus status() const;

 private:
  void run();
  // Returns why it failed.
  std::optional<std::string> write(const Postings& postings);
  void note(const std::optional<std::string>& failure);

  ledger::Ledger& ledger_;
  Duration period_;
  Seconds next_merge_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Postings> waiting_;
  std::uint64_t submitted_ = 0;
  std::uint64_t written_ = 0;
  bool hurried_ = false;
  bool stopping_ = false;
  CollectorStatus status_;
  std::thread thread_;
};

}  // namespace gauger::agent
