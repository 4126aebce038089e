#pragma once

#include <functional>

#include "model/allocation.h"
#include "owners/job_cgroups.h"
#include "owners/slurm_text.h"

namespace gauger::owners {

// The runs of this node, kept up to date from what the controller and the cgroups show. It asks nobody itself.
class JobBook {
 public:
  static constexpr Seconds kKeptAfterEnd = 5 * kMinute;

  // What a run holds, or why that could not be learnt.
  struct Holdings {
    JobResources resources;
    std::string fault;
  };

  // Which jobs to ask about again. Each level includes those before it.
  enum class Doubt {
    kEnding,
    // Nothing on the node would show their end, or we failed to learn what they hold.
    kUnwatched,
    kWithDevices,
    kAll,
  };

  // Whether `record` should be given the row's holdings.
  bool lacks_holdings(const JobRow& row) const;
  // The controller's word. `row.run` has its key.
  void record(const JobRow& row, std::optional<Holdings> holdings, Seconds now);
  // The controller has no such job.
  void record_gone(const std::string& job, Seconds now);
  // The controller shows the node as it was.
  void record_unchanged(Seconds now);
  void record_cgroups(const JobIds& jobs, Seconds now);
  // The controller is away: ends the runs whose cgroup has gone since it last spoke of them, until it says otherwise.
  void presume_ends();

  JobIds jobs_in(Doubt doubt) const;
  // Whether the running jobs that we know add up to what the node has in use.
  bool explains(const NodeRow& node) const;

  bool lacks_grants() const;
  // Finds the devices of the runs that lack them. They are then the run's for good, even if the driver loses one.
  // Returns why a running job has none, if any does.
  std::string find_grants(const std::function<std::vector<Grant>(const std::vector<Gres>&)>& grants_of);

  // Forgets the runs that ended long ago.
  std::vector<Allocation> allocations(Seconds now);

 private:
  struct Entry {
    Allocation allocation;
    int restarts = 0;
    JobResources resources;

    std::string fault;
    Seconds last_seen = 0;
    bool has_cgroup = false;
    bool lost_cgroup = false;
    // When we learnt from the controller that it had ended.
    std::optional<Seconds> closed_at;
    // The controller has no more to say of it.
    bool settled = false;

    const std::string& job() const { return allocation.run.owner.job; }
    bool running() const { return !allocation.end; }
    bool lacks_grants() const { return !resources.gres.empty() && allocation.grants.empty(); }
  };

  void record_running(const JobRow& row, std::optional<Holdings> holdings, Seconds now);
  static void record_end(Entry& entry, const JobRow& row, Seconds now);
  static void close(Entry& entry, std::optional<Seconds> end, Seconds now);
  static void close_as_requeued(Entry& entry, Seconds now);

  // By the run's key.
  std::map<std::string, Entry> entries_;
  JobIds cgroups_;
};

}  // namespace gauger::owners
