#pragma once

#include <memory>

#include "devices/worker.h"
#include "profile/census_survey.h"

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

  // Once in each tick. It starts a pass over the members at its turn, or sooner if a sum no longer holds.
  void follow(const Survey& survey, double now, bool is_turn);
  // Of the last pass that has ended. It has no bytes if the level's memory has changed much since.
  Sum latest(Level level) const { return held_.at(static_cast<std::size_t>(level)); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::array<Sum, 3> held_;
  double started_at_ = kNever;
  devices::Worker worker_;
};

}  // namespace gauger::profile::census
