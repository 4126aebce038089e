#pragma once

#include <memory>

#include "gang/status.h"

namespace gauger::gang {

struct DispatchOptions {
  // It releases and holds nothing, and only says why the gangs of any scheduler wait.
  bool is_watching = false;
  // Room is kept for one that has waited so long. Nothing for never.
  std::optional<Duration> reserve_after = std::chrono::minutes{10};
};

// Pods that are to get their nodes now: a gang, a group of gangs, or some that need no quorum.
struct Release {
  struct Placement {
    std::shared_ptr<const Pod> pod;
    std::string node;
    // Of a pod with kGate: the node's kHostnameLabel, to pin it by. Empty for one that we bind.
    std::string hostname;
    // `NAMESPACE/NAME`; empty for a lone pod.
    std::string gang;
  };

  std::vector<Placement> placements;
  // If not empty, it goes into each pod's kReleasedWith, so that another leader can finish the release.
  std::string companions;
};

// Why some pods of ours have no node.
struct Verdict {
  // `NAMESPACE/NAME`; empty for a lone pod.
  std::string gang;
  std::vector<std::shared_ptr<const Pod>> pods;
  // One sentence with numbers.
  std::string reason;
  // More nodes would help, so an autoscaler should hear of it.
  bool lacks_room = false;
};

// The gang cache, the queue and the planner on one view of a cluster. It reads no clock and asks nobody: it is told of
// objects in any order, and says what to do. For one thread at a time.
class Dispatcher {
 public:
  explicit Dispatcher(DispatchOptions options = {});
  ~Dispatcher();
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  // Each adds or replaces. One that is equal to the known one is no change, and neither is removing an unknown one.
  void set(Pod pod);
  void set(const Node& node);
  void set(PodGroup group);
  void set(const VolumeClaim& claim);
  void set(const Volume& volume);
  void remove_pod(const std::string& uid);
  void remove_node(const std::string& name);
  void remove_pod_group(Dialect dialect, const std::string& namespace_name, const std::string& name);
  void remove_claim(const std::string& namespace_name, const std::string& name);
  void remove_volume(const std::string& name);

  // Null if it is not known. A change of only the condition PodScheduled of a pod of ours is not taken in.
  std::shared_ptr<const Pod> pod(const std::string& uid) const;

  // Whether `plan` could decide otherwise than it last did: something that matters has changed, or a wait has ended.
  bool is_due(Instant now) const;
  // When that next becomes true by time alone.
  std::optional<Instant> next_deadline() const;

  // Goes through the queue once. The room of a released pod stays taken until it is seen bound, gone or withdrawn.
  // With `explains`, which costs more, `verdicts` and the gangs' reasons are brought up to date.
  std::vector<Release> plan(Instant now, bool explains = true);
  // For just before a release's first request. If a pod, a node or the room on it has gone since, all is withdrawn.
  bool confirm(const Release& release);
  // A released pod will not get its node after all, and waits again.
  void withdraw(const std::string& uid);
  // The pod is not released until this is called again with an empty `obstacle`, which follows its name in a sentence.
  void hinder(const std::string& uid, const std::string& obstacle);

  const std::vector<Verdict>& verdicts() const;
  // By id. A watcher also has the controllers whose pods partly hold devices and partly wait.
  std::vector<GangStatus> gangs();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::gang
