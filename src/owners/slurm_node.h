#pragma once

#include <mutex>

#include "owners/grants.h"
#include "owners/job_book.h"
#include "owners/slurm.h"
#include "owners/slurm_client.h"

namespace gauger::owners {

// Slurm as it is installed on this machine.
struct SlurmInstallation {
  // The folder of slurm.conf. Throws NotFound, saying what is missing, where there is no Slurm to ask.
  std::function<std::filesystem::path()> find_conf;
  Runner run;
};

// Follows one node's jobs with as few and as small questions as will do. One thread calls `poll`, which may take long;
// the rest may be called from another meanwhile, and waits for no command.
class SlurmNode {
 public:
  SlurmNode(SlurmOptions options, SlurmInstallation slurm, const Clock& clock);

  // Returns how long to wait for the next, unless there is news.
  Duration poll();

  void look_at_cgroups();
  // Something has happened that no finished poll has looked into, and the controller is thought to be there.
  bool has_news() const;
  Schedule schedule(const std::vector<DeviceInfo>& devices);

 private:
  using Doubt = JobBook::Doubt;

  // These are the polling thread's, and take the lock only to touch what is shared.
  bool connect();
  void follow(JobIds news);
  void ask_about(const JobIds& jobs);
  void ask_about_all();
  void record(JobRow row);
  JobBook::Holdings holdings_of(const Run& run);
  void read_layout();
  void report(CollectorStatus::State state, std::string detail);
  template <class Action>
  auto with_book(Action action) {
    const std::lock_guard lock(mutex_);
    return action(book_);
  }
  Seconds now() const { return to_seconds(clock_.now()); }

  const SlurmOptions options_;
  const SlurmInstallation slurm_;
  const SlurmClient client_;
  const Clock& clock_;

  std::filesystem::path conf_folder_;
  ClusterFacts cluster_;
  // Empty until Slurm has shown that it knows this node.
  std::string node_;
  // Slurm has said that it does not, so only a job's cgroup makes us ask again.
  bool dormant_ = false;
  // As at the last poll, if that succeeded.
  std::optional<NodeRow> row_;
  Duration asked_about_all_at_{};
  std::uint64_t polls_ = 0;
  int failures_in_a_row_ = 0;

  mutable std::mutex mutex_;
  JobBook book_;
  GresLayout layout_;
  std::string layout_fault_;
  JobCgroups cgroups_;
  std::string cgroup_node_;
  JobIds cgroup_jobs_;
  // Jobs whose cgroup has come or gone.
  JobIds news_;
  bool awaiting_answer_ = true;
  bool controller_away_ = false;
  // All but the allocations.
  Schedule heading_;
};

}  // namespace gauger::owners
