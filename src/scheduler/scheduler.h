#pragma once

#include "scheduler/lease.h"
#include "scheduler/term.h"

namespace gauger::scheduler {

// Stands for election, and places gangs while it leads.
class Scheduler {
 public:
  struct Standing {
    // Nothing unless it leads, or makes a dry run.
    std::optional<Term::Sight> sight;
    bool is_leading = false;
    // The lease's holder, as last seen.
    std::string leader;
  };

  Scheduler(std::shared_ptr<kube::Api> api, Options options, const Clock& clock)
      : api_(std::move(api)), options_(std::move(options)), clock_(clock), lease_(*api_, options_, clock) {}

  // At `stop` it finishes the releases that have begun, gives up the lease, and returns.
  void run(const std::stop_token& stop);

  // Any thread may call these two.
  Standing standing() const;
  const Counts& counts() const { return counts_; }

 private:
  void stand_for_election(const std::stop_token& stop);
  void follow_lease();
  void step_down();
  void replace_term(std::unique_ptr<Term> term);

  const std::shared_ptr<kube::Api> api_;
  const Options options_;
  const Clock& clock_;
  Counts counts_;
  Lease lease_;
  std::string lease_problem_;
  std::uint64_t tenure_ = 0;
  // Held to change `term_`, and by other threads to use it.
  mutable std::mutex mutex_;
  std::unique_ptr<Term> term_;
};

}  // namespace gauger::scheduler
