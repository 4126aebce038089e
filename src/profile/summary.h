#pragma once

#include "model/telemetry.h"
#include "profile/recording.h"
#include "profile/thresholds.h"

namespace gauger::profile {

// Of a quantity over time. The mean is weighted by time.
struct Spread {
  Figure mean;
  Figure lowest;
  Figure highest;
  Figure capacity;
};

// What the level did with a device.
struct DeviceSummary {
  std::string node;
  DeviceDescription device;
  // It had a process there at some time.
  bool used = false;
  // Its part of the device's use was at some time judged, and not measured.
  bool estimated = false;
  Figure utilization_ratio;
  Figure peak_memory_bytes;
  Figure energy_joules;
  Figure throttled_ratio;
};

struct NodeSummary {
  std::string node;
  // The part of the time for which it has rows.
  double covered_ratio = 0;
  Figure cpu_seconds;
  Figure peak_rss_bytes;
};

// A column of a user's collector. A counter's spread is of its rate.
struct ColumnSummary {
  Column column;
  Spread spread;
  Figure total;
};

struct Verdict {
  // Such as `cpu-bound`.
  std::string tag;
  std::string evidence;
  std::string advice;
};

struct Summary {
  Level level = Level::kProcess;
  bool simulated = false;
  double wall_seconds = 0;
  Figure cpu_seconds;
  Figure peak_rss_bytes;
  Figure read_bytes;
  Figure written_bytes;
  // Of the network namespace, as the kernel counts no traffic by process.
  Figure received_bytes;
  Figure sent_bytes;
  // Of the devices that it used.
  Figure energy_joules;
  // It lacks some of the time or some of those devices.
  bool energy_is_partial = false;
  // The sum of each one's mean, over the time for which its energy is known.
  Figure power_watts;
  // The most at one time. Its memory is the sum of their RSS, which has a shared page once for each.
  Figure peak_processes;
  std::int64_t samples = 0;
  std::int64_t missed_samples = 0;

  // CPUs kept busy, and memory, over all nodes.
  Spread cpus;
  Spread memory_bytes;
  // Only with the collector `pss`.
  Spread pss_bytes;
  // The mean and the sum over the devices that it used.
  Spread gpu_utilization_ratio;
  Spread gpu_memory_bytes;

  std::vector<DeviceSummary> devices;
  std::vector<NodeSummary> nodes;
  std::vector<ColumnSummary> columns;
  // The most telling first.
  std::vector<Verdict> verdicts;
  // What the figures lack.
  std::vector<std::string> notes;
};

// Over `windows`, which are in order and apart; the time between them is left out. Throws UsageError if the level was
// not sampled.
Summary summarize(const Profile& profile, Level level, const std::vector<Window>& windows,
                  const Thresholds& thresholds);

}  // namespace gauger::profile
