#pragma once

#include <functional>

#include "base/subprocess.h"
#include "owners/slurm_text.h"

namespace gauger::owners {

// Returns a program's output, or throws Error.
using Runner = std::function<std::string(const Invocation&)>;

struct ClusterFacts {
  std::string name;
  std::string version;
  // Ordinary users see only their own jobs.
  bool private_jobs = false;
};

// Our questions to the controller, through Slurm's own commands. Each may take many seconds, and throws Error.
class SlurmClient {
 public:
  explicit SlurmClient(Runner run);

  // What slurm.conf calls this host. This alone does not reach the controller.
  std::vector<std::string> node_names() const;
  ClusterFacts cluster() const;
  std::optional<NodeRow> node(const std::string& node) const;
  // Nothing if the controller has forgotten the job.
  std::optional<JobRow> job(const std::string& raw_id, const std::string& node) const;
  // The dear one: the controller sends all of its jobs, and squeue picks out the node's.
  std::vector<JobRow> all_jobs(const std::string& node) const;
  JobResources resources(const Run& run, const std::string& node) const;
  // Any other of Slurm's commands, which the variables of our caller's shell then cannot steer.
  std::string ask(std::vector<std::string> arguments, const std::string& after_times = "") const;

 private:
  std::vector<JobRow> jobs(const std::string& filter, const std::string& node) const;

  Runner run_;
  std::vector<std::string> environment_;
};

}  // namespace gauger::owners
