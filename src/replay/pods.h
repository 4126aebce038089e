#pragma once

#include "gang/dispatcher.h"
#include "replay/jobs.h"
#include "replay/nodes.h"

// Jobs and nodes as the planner sees them.
namespace gauger::replay {

// docs/limits.md states these.
inline constexpr std::int64_t kMostPodsPerJob = 2048;
inline constexpr std::int64_t kMostPods = 5'000'000;

// Thousandths of a GPU.
using Room = std::int64_t;
inline constexpr Room kRoomPerGpu = 1000;

// A place in the list of all pods, where those of one job are together.
using PodId = std::size_t;

struct Pod {
  std::size_t job = 0;
  Task task;

  // Above one GPU it takes whole ones.
  Room room() const;
};

// The largest first. Throws UsageError past kMostPodsPerJob.
std::vector<Pod> cut_into_pods(const Job& job, std::size_t place, int gpus_per_pod);

void tell_of_nodes(gang::Dispatcher& dispatcher, const Nodes& nodes);
// They sort as their ids do.
std::string uid_of(PodId id);
PodId id_of(const gang::Pod& pod);
gang::Pod object_of(PodId id, const Pod& pod);

// A fleet on which nothing runs, for asking the planner what would fit.
class Probe {
 public:
  Probe(const Nodes& nodes, const std::vector<Pod>& pods);

  void hold(PodId id, const std::string& node);
  void let_go(PodId id);
  // Whether all of these, none of which is held, would get nodes in turn.
  bool fits(const std::vector<PodId>& ids);

 private:
  const std::vector<Pod>& pods_;
  gang::Dispatcher dispatcher_{{.reserve_after = std::nullopt}};
};

}  // namespace gauger::replay
