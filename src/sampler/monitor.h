#pragma once

#include <functional>
#include <memory>

#include "profile/plan.h"
#include "profile/recording.h"

namespace gauger::sampler {

enum class MonitorKind {
  // The native child, or Python's if the plan has a Python collector.
  kDefault,
  kThread,
  kPythonChild,
  kNativeChild,
  // One sampler on each node of the Slurm allocation, through srun.
  kSlurm
};

// By JUmPER's names: `default`, `thread`, `subprocess_python`, `native_c`, `slurm_multinode`. Throws UsageError.
MonitorKind monitor_named(std::string_view name);
std::string_view to_string(MonitorKind kind);

struct MonitorOptions {
  MonitorKind kind = MonitorKind::kDefault;
  profile::Plan plan;
  // gauger-sampler, and an interpreter that can import gauger.
  std::filesystem::path sampler = "gauger-sampler";
  std::filesystem::path python = "python3";
  // For the children alone, as in `Invocation`.
  std::vector<std::string> environment;
};

// Runs samplers and keeps what they give. Its threads block signals. Any thread may call it.
class Monitor {
 public:
  // Returns with the first rows taken. Throws an Error that names the cause if no sampler can start.
  explicit Monitor(const MonitorOptions& options);
  ~Monitor();

  // What kDefault came to.
  MonitorKind kind() const;
  // Takes a row now, and returns its `monotonic` on this node. It waits only a moment for a sampler that is silent.
  double mark();
  // False once it has been stopped, or all its samplers have ended.
  bool is_running() const;
  // Takes the last rows, and ends the samplers. What was recorded stays.
  void stop();
  // No row is added while `reader` runs.
  void read(const std::function<void(const profile::Profile&)>& reader) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::sampler
