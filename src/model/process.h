#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace gauger {

// What the host knows of a process.
struct ProcessIdentity {
  // The process chooses this, so it decides nothing by itself.
  std::string name;
  // With the PID, it tells one process from another.
  std::uint64_t start_ticks = 0;
  Instant started;
  // Whose it is: the real user, or the one who runs its rootless container.
  unsigned uid = 0;
  // The name of `uid`, or its number.
  std::string user;
  std::string pod_uid;
  std::string container_id;
  // The raw id.
  std::string slurm_job;
  // A display server or a driver's helper, which holds nothing.
  bool helper = false;

  bool operator==(const ProcessIdentity&) const = default;
};

// Called from one thread at a time.
class ProcessTable {
 public:
  virtual ~ProcessTable() = default;
  // Nothing if the process has ended or we cannot see it; never the facts of another process with that number.
  virtual std::optional<ProcessIdentity> identify(int host_pid) = 0;
  // Called after each tick, so that what was not asked for in it can be forgotten.
  virtual void end_tick() = 0;
  // Why some processes cannot be seen, and the cure; empty if all can.
  virtual std::string blindness() = 0;
};

}  // namespace gauger
