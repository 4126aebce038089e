#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "profile/level.h"

// What a sampler gives: one Description, and then a Row at each tick. docs/sampler.md lists the columns.
namespace gauger::profile {

// Rows are kept by the hundred thousand and handed to NumPy, so what is unknown in them is NaN.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
inline bool is_known(double value) { return !std::isnan(value); }

struct Column {
  enum class Kind {
    // It stands for the time since the row before.
    kGauge,
    // It never falls. It may be unknown in a row, and what it rose by between two known ones is still exact.
    kCounter
  };

  // A path: `process.cpu_seconds`, `user.gpu0.memory_bytes`, `gpu0.power_watts`, or `COLLECTOR.COLUMN`.
  std::string name;
  Kind kind = Kind::kGauge;
  // Only of a user's collector. Our own names end in their unit.
  std::string unit;

  bool operator==(const Column&) const = default;
};

// A physical device. The columns of the Nth are under `gpuN`, whatever its vendor and index.
struct DeviceDescription {
  std::string uuid;
  int index = 0;
  std::string vendor;
  std::string model;
  std::optional<std::uint64_t> memory_total_bytes;

  bool operator==(const DeviceDescription&) const = default;
};

// What a level may use.
struct Capacity {
  // The lesser of its affinity and its cgroup's quota.
  double cpus = 0;
  std::optional<std::uint64_t> memory_bytes;
  // `ulimit -v`, which each process has to itself.
  std::optional<std::uint64_t> address_space_bytes;

  bool operator==(const Capacity&) const = default;
};

struct Description {
  std::string node;
  // The watched process, and its user and job.
  int pid = 0;
  unsigned uid = 0;
  std::string slurm_job;
  int sampler_pid = 0;
  Duration interval{};
  // The CPUs that the watched process may run on, and how many the node has.
  std::vector<int> affinity;
  int system_cpus = 0;
  // It has those that are sampled.
  std::map<Level, Capacity> levels;
  std::vector<DeviceDescription> devices;
  bool simulated = false;
  // The names of the user's collectors.
  std::vector<std::string> own_collectors;
  std::vector<Column> columns;

  bool operator==(const Description&) const = default;
};

struct Row {
  // Seconds since the epoch, for display.
  double time = 0;
  // Seconds on the clock of `monotonic_now`, from which every length of time is taken.
  double monotonic = 0;
  // The deadlines that have been met and missed so far.
  std::int64_t ticks = 0;
  std::int64_t missed = 0;
  // The requests for a row out of turn that have been answered so far, this row's included.
  std::int64_t marks = 0;
  // One for each column.
  std::vector<double> values;
  // Empty in a sampler's row. One that stands for several has `merged_size` more numbers here, of which any may be
  // unknown. Whoever stores a row keeps them as they are; recording_merge.h says what they mean.
  std::vector<double> merged;
};

constexpr std::size_t merged_size(std::size_t columns) { return 1 + 3 * columns; }

// CLOCK_MONOTONIC, which is also Python's `perf_counter`.
inline double monotonic_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Takes what one sampler gives, from one thread at a time. `describe` comes first, and once.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void describe(const Description& description) = 0;
  virtual void add(const Row& row) = 0;
  // One line for the user on what the figures lack, such as a collector that has failed.
  virtual void note(const std::string& text) = 0;
};

}  // namespace gauger::profile
