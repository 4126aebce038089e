#pragma once

#include <condition_variable>

#include "kube/watch.h"
#include "scheduler/errands.h"
#include "scheduler/reporter.h"

namespace gauger::scheduler {

// One unbroken time as the leader. It lists the cluster anew, so its view has all that the last leader did. Its
// destructor cuts every request short. Any thread may call it.
class Term {
 public:
  struct Sight {
    // Null until the first plan.
    std::shared_ptr<const Picture> picture;
    // Why it decides nothing; empty while it does.
    std::string obstacle = "the cluster has not been listed yet";
    // The uptime at which the planner last came round.
    Duration last_turn{};
  };

  // It asks `is_leading` before each write, and must not outlive the references.
  Term(std::shared_ptr<kube::Api> api, const Options& options, Counts& counts, const Clock& clock,
       std::function<bool()> is_leading);
  ~Term();
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;

  // From now on it begins no release.
  void wind_down();
  bool has_open_releases() const;
  bool has_announced_all() const { return reporter_.has_announced_all(); }
  Sight sight() const;

 private:
  void run_planner(const std::stop_token& stop);
  void look(const kube::WatchStatus& status);
  void plan();
  void run_courier(const std::stop_token& stop);

  const std::shared_ptr<kube::Api> api_;
  const Options& options_;
  Counts& counts_;
  const Clock& clock_;
  const std::function<bool()> is_leading_;

  mutable std::mutex sight_mutex_;
  Sight sight_;
  // The last one that was logged.
  std::string notice_;
  std::atomic<bool> is_current_ = false;
  std::atomic<bool> is_winding_down_ = false;
  Reporter reporter_;

  // Guards the rest.
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  std::condition_variable_any work_;
  gang::Dispatcher dispatcher_;
  Errands errands_;
  bool is_explained_ = false;
  Duration next_explanation_{};

  std::unique_ptr<kube::Watch> mirror_;
  std::vector<std::jthread> threads_;
};

}  // namespace gauger::scheduler
