#pragma once

#include "profile/verdicts.h"

// Each rule gives nothing if it does not hold, or if what it needs is unknown.
namespace gauger::profile {

// One of JUmPER's four, which are ranked by how near their limit they come.
struct RankedVerdict {
  Verdict verdict;
  double ratio = 0;
};

std::optional<RankedVerdict> cpu_bound(const Case& facts);
std::optional<RankedVerdict> memory_bound(const Case& facts);
std::optional<Verdict> one_thread_bound(const Case& facts);
std::optional<Verdict> io_bound(const Case& facts);
std::optional<Verdict> quota_throttled(const Case& facts);
std::optional<Verdict> uneven_cpus(const Case& facts);

std::optional<RankedVerdict> gpu_util_bound(const Case& facts);
std::optional<RankedVerdict> gpu_memory_bound(const Case& facts);
std::optional<Verdict> gpu_allocated_but_not_used(const Case& facts);
std::optional<Verdict> gpu_starved(const Case& facts);
std::optional<Verdict> device_throttled(const Case& facts);
std::optional<Verdict> uneven_devices(const Case& facts);

// Whether a device may be what the host waits for: one is busy, or its use is unknown. A thread that waits for a GPU
// spins, and so looks like one that computes.
bool may_wait_for_devices(const Case& facts);

// Without the moments in which one of the node's devices is busy.
Track while_devices_wait(const Case& facts, const Excerpt& node, Track track);

// The part of the host that is at its limit: what it does, to follow "while", and what would relieve it.
struct Bottleneck {
  std::string evidence;
  std::string advice;
};
std::optional<Bottleneck> input_bottleneck(const Case& facts);

// Of the time for which the node has rows. It is 0 if that is too short to judge.
double share_of_time(const Case& facts, const Excerpt& node, double seconds);
// Nothing unless it is of enough of the time to speak for the run.
Figure judged_mean(const Case& facts, const Excerpt& node, const Track& track);

// Whether the idlest falls short of the busiest by too much.
inline bool is_uneven(const Case& facts, double idlest, double busiest) {
  return idlest <= busiest * (1 - facts.thresholds.uneven_ratio) && idlest < busiest;
}

}  // namespace gauger::profile
