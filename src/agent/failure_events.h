#pragma once

#include <deque>
#include <map>
#include <set>

#include "agent/node_object.h"

namespace gauger::agent {

// Makes Kubernetes Events of a series of diagnoses, and keeps them until the server has them.
class FailureEvents {
 public:
  static constexpr std::size_t kMostWaiting = 1000;

  void note(const Diagnosis& diagnosis, Instant now);
  // `node` is the Node object. What cannot be sent waits, and the cause is thrown.
  void send(kube::Api& api, const wire::Json& node, const std::stop_token& stop);

 private:
  // From a device's failure until it is seen to work.
  struct Episode {
    // The same after a restart, so that the server knows an Event that it already has.
    std::string key;
    std::string device;
    std::set<std::string> told_pods;
  };
  struct Waiting {
    std::string key;
    // Nothing for one about the node.
    std::optional<Owner> pod;
    bool is_recovery = false;
    Instant time;
    std::string note;
  };

  static wire::Json object_of(const Waiting& event, const wire::Json& node);

  // Both by the device's UUID.
  std::map<std::string, Episode> episodes_;
  std::map<std::string, Instant> recoveries_;
  std::deque<Waiting> waiting_;
};

}  // namespace gauger::agent
