#pragma once

#include <mutex>
#include <thread>

#include "scheduler/options.h"
#include "scheduler/pod_groups.h"

namespace gauger::scheduler {

// Writes Events, pods' conditions and PodGroups' status, in turn and one at a time. It has a thread of its own and
// never takes the dispatcher's lock, so it cannot delay a binding. Any thread may call it.
class Reporter {
 public:
  // It writes only while `may_write`, and must not outlive the references.
  Reporter(kube::Api& api, const Options& options, Counts& counts, const Clock& clock, std::function<bool()> may_write);

  void show(std::shared_ptr<const Picture> picture);
  void announce(std::vector<Write> events);
  // Whether each Event that was announced has been tried.
  bool has_announced_all() const;

 private:
  void run(const std::stop_token& stop);
  void take_news();

  kube::Api& api_;
  const Options& options_;
  const std::function<bool()> may_write_;
  Scribe announcements_;
  Scribe events_;
  Scribe conditions_;
  Scribe statuses_;
  PodGroups pod_groups_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Picture> new_picture_;
  std::vector<Write> new_events_;
  bool has_announced_all_ = true;
  std::jthread thread_;
};

}  // namespace gauger::scheduler
