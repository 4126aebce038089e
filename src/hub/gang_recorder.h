#pragma once

#include <set>
#include <thread>

#include "gang/watcher.h"
#include "hub/stores.h"
#include "model/gang_wait.h"

namespace gauger::hub {

// Makes a history of surveys. Each stands for the time until the next, unless that is long in coming.
class GangJournal {
 public:
  void note(const gang::Survey& survey);
  // What has been noted since the last call.
  GangHistory take() { return std::exchange(history_, {}); }
  // Takes back what could not be stored.
  void put_back(GangHistory history);

 private:
  GangHistory history_;
  // Of the last survey: its time, the gang's id of each run that held devices while short, and the runs with a name.
  std::optional<Instant> surveyed_;
  std::map<std::string, std::string> short_runs_;
  std::set<std::string> named_runs_;
};

// Writes that history to a ledger every few seconds, on a thread of its own, and keeps it while the store is away.
class GangRecorder {
 public:
  explicit GangRecorder(std::filesystem::path ledger);

  // For any thread. It never waits for the ledger.
  void note(const gang::Survey& survey);
  // Writes what is left, after which nothing more is written.
  void stop() { thread_ = {}; }

 private:
  void write();

  Stores stores_;
  bool is_failing_ = false;
  std::mutex mutex_;
  GangJournal journal_;
  std::jthread thread_;
};

}  // namespace gauger::hub
