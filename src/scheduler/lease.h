#pragma once

#include <mutex>

#include "scheduler/options.h"
#include "scheduler/requests.h"

namespace gauger::scheduler {

// Leader election by a Lease. Another's lease runs out by our own clock, from the last change that we saw, so clocks
// need not agree. We stop leading a third of its duration before anybody may take it from us.
class Lease {
 public:
  // It must not outlive the references.
  Lease(kube::Api& api, const Options& options, const Clock& clock);

  // One try to take or renew it. Throws as Api::call does.
  void turn(const std::stop_token& stop);
  // Lets another take it at once, if we hold it. Throws as Api::call does.
  void give_up();
  // Between turns.
  Duration pause() const { return options_.lease_duration * 2 / 15; }

  // Any thread may call these two.
  // 0 unless we lead. It is a new number after every break, as another may have led in it.
  std::uint64_t tenure() const;
  // As last seen; empty if there was none.
  std::string holder() const;

 private:
  Caller caller(const std::stop_token& stop) const;
  void read(const std::stop_token& stop);
  // Both return false if another wrote first.
  bool claim(const std::stop_token& stop);
  bool write(wire::Json lease, const std::stop_token& stop);
  Duration runs_out() const;

  kube::Api& api_;
  const Options& options_;
  const Clock& clock_;
  const std::string collection_;
  const std::string path_;

  // As last seen, even if it has been deleted since, and the uptime at which it was first seen so.
  wire::Json known_;
  Duration known_since_{};
  bool exists_ = false;

  mutable std::mutex mutex_;
  std::string holder_;
  std::uint64_t tenure_ = 0;
  Duration leads_until_ = Duration::min();
};

}  // namespace gauger::scheduler
