#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "agent/diagnosis.h"

namespace gauger::agent {

// One way of telling a cluster of a node's devices. It is called from one thread.
class HealthOutlet {
 public:
  virtual ~HealthOutlet() = default;
  // Hears of each change, also while `tell` is failing.
  virtual void note(const Diagnosis& /*diagnosis*/) {}
  // Reads what the cluster has, and changes what differs. Returns how things stand, in a few words, or throws.
  virtual std::string tell(const Diagnosis& diagnosis, const std::stop_token& stop) = 0;
};

// Keeps an outlet up to date, on a thread of its own.
class HealthRelay {
 public:
  // `name` is its collector's.
  HealthRelay(std::string name, std::unique_ptr<HealthOutlet> outlet);

  // These two never wait for the cluster.
  void observe(std::shared_ptr<const Snapshot> snapshot);
  CollectorStatus status() const;

 private:
  // Nothing if no snapshot has come by `deadline`.
  std::optional<Diagnosis> next_diagnosis(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop);
  void run(const std::stop_token& stop);
  bool try_to_tell(const Diagnosis& diagnosis, const std::stop_token& stop);

  const std::unique_ptr<HealthOutlet> outlet_;
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  std::shared_ptr<const Snapshot> unseen_;
  CollectorStatus status_;
  std::jthread thread_;
};

}  // namespace gauger::agent
