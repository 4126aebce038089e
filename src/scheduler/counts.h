#pragma once

#include <atomic>
#include <cstdint>

namespace gauger::scheduler {

// What a scheduler has done since it started.
struct Counts {
  using Count = std::atomic<std::uint64_t>;

  struct Writes {
    Count done{0};
    Count failed{0};
  };

  Count plans{0};
  Count plan_microseconds{0};
  Count releases{0};
  Count releases_called_off{0};
  Count pods_bound{0};
  Count pods_pinned{0};
  Count retries{0};
  Count refusals{0};
  Writes events;
  Writes conditions;
  Writes pod_groups;
  Count lease_errors{0};
};

}  // namespace gauger::scheduler
