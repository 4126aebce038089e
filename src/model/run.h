#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace gauger {

// Who answers for the use. Here and throughout the model, an empty name is an unknown one, and is shown as null.
struct Owner {
  std::string cluster;
  std::string user;
  std::string account;
  std::string namespace_name;
  // On Slurm the raw id, which is also the one in the job's cgroup.
  std::string job;
  std::string gang;
  std::string pod;
  std::string pod_uid;
  std::string container;
  std::string container_id;

  bool operator==(const Owner&) const = default;
};

// One attempt of a job, one pod, one container, or a Unix user's own work on a node.
struct Run {
  // Never reused.
  std::string key;
  Owner owner;
  // What Slurm calls a task of an array (`7_0`) or a part of a heterogeneous job (`5+1`).
  std::string job_alias;
  std::string job_name;
  std::string partition;
  std::string qos;
  std::string state;
  std::optional<Seconds> submitted;
  // Its state is the last one.
  bool finished = false;

  bool operator==(const Run&) const = default;
};

// A requeued job keeps its id and gets a new submit time, so each attempt has its own key.
std::string slurm_run_key(std::string_view cluster, std::string_view raw_job_id, Seconds submitted);

// Whether two names are the same, or either is unknown.
inline bool may_be_equal(std::string_view one, std::string_view other) {
  return one.empty() || other.empty() || one == other;
}

// Gives `run` every name that it lacks and `other` has.
void fill_unknown(Run& run, const Run& other);

}  // namespace gauger
