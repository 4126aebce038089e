#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace gauger::scheduler {

struct Options {
  // It writes nothing, not even the lease, and logs what it would do.
  bool is_dry_run = false;
  std::optional<Duration> reserve_after = std::chrono::minutes{10};
  std::string lease_namespace = "kube-system";
  std::string lease_name = "gauger-scheduler";
  Duration lease_duration = std::chrono::seconds{15};
  Duration request_timeout = std::chrono::seconds{10};
  // Tells this process from every other, in the lease and in Events.
  std::string identity;
};

}  // namespace gauger::scheduler
