#pragma once

#include <map>

#include "engine/attribution.h"

namespace gauger::engine {

// Finds the run of each process: its job, else its pod, else its container, else its Unix user's own work.
class RunFinder {
 public:
  explicit RunFinder(const Observation& seen);

  const Run& run_of(const ProcessIdentity& process);
  const Run& unattributed() { return keep("unattributed/" + seen_.node, {}); }
  // Empty until its pod's status has named it.
  std::string container_of(const ProcessIdentity& process) const;

 private:
  using Index = std::unordered_map<std::string_view, const Allocation*>;

  void add_pod(const Allocation& pod);
  const Allocation* pod_of(const ProcessIdentity& process) const;
  const Run& keep(const std::string& key, Owner owner);

  const Observation& seen_;
  Index jobs_;
  Index pods_;
  Index static_pods_;
  std::map<std::string, Run> runs_;
};

}  // namespace gauger::engine
