#pragma once

#include <memory>

#include "profile/census_roster.h"

namespace gauger::profile::census {

// Adds up the proportional set sizes. The kernel walks every page for them, so that is done on a thread of its own.
class Pss {
 public:
  struct Sum {
    std::optional<std::int64_t> bytes;
    bool is_partial = false;
  };

  explicit Pss(const std::filesystem::path& proc_root);
  // It does not wait for the thread.
  ~Pss();
  Pss(const Pss&) = delete;
  Pss& operator=(const Pss&) = delete;

  // Starts a pass over the members, unless one is under way.
  void request(const Roster& roster);
  // Of the last pass that has ended.
  Sum latest(Level level) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace gauger::profile::census
