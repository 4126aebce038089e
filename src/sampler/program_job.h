#pragma once

#include "profile/plan.h"
#include "profile/samples.h"

namespace gauger::sampler {

// With `--home` the `process` level is the job's processes, as the tasks that srun starts are no descendants of whoever
// ran it. `plan` samples the `slurm` level in its place, and this sink passes that on under the levels asked for.
class JobAsProcess final : public profile::Sink {
 public:
  JobAsProcess(const profile::Plan& asked, bool is_at_home, profile::Sink& sink);

  const profile::Plan& plan() const { return plan_; }

  void describe(const profile::Description& description) override;
  void add(const profile::Row& row) override;
  void note(const std::string& text) override { sink_.note(text); }

 private:
  profile::Plan asked_;
  profile::Plan plan_;
  profile::Sink& sink_;
  // For each column that is passed on, the one that it comes from.
  std::vector<std::size_t> sources_;
  profile::Row row_;
};

}  // namespace gauger::sampler
