#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gauger::host {

// Where a process has been put by somebody who may be believed.
struct Placement {
  std::string pod_uid;
  std::string container_id;
  // The raw id, or from Slurm 26.05 a SLUID, which holds none.
  std::string slurm_job;
  // It is in the cgroup that Slurm keeps for a step's own daemon.
  bool step_daemon = false;
  // Of a rootless container: whose slice it is in.
  std::optional<unsigned> rootless_uid;

  bool is_host() const { return pod_uid.empty() && container_id.empty() && slurm_job.empty(); }
  bool operator==(const Placement&) const = default;
};

// Reads the text of /proc/PID/cgroup. A tenant may name cgroups below its job, its container or its user@N.service, so
// those are not believed. The container that we run in ourselves, `own_container`, is a machine and not a tenant.
Placement parse_cgroups(std::string_view text, std::string_view own_container = {});

// The job of a cgroup named `job_12`, or the SLUID that names it; empty for any other name.
std::string_view slurm_job_of_cgroup(std::string_view name);

bool is_sluid(std::string_view name);

}  // namespace gauger::host
