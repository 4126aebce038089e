#pragma once

#include <memory>

#include "gauger/collector.h"
#include "profile/collector.h"
#include "profile/plan.h"

namespace gauger::profile {

// The code of collectors that the plan names and that are already in this process, by their names: Python's.
using Plugins = std::map<std::string, const gauger_plugin*>;

// What a sampler calls this node: SLURMD_NODENAME, else the host's name up to its first dot.
std::string node_name();

// Reads the plan's collectors at absolute deadlines, and hands each row to the sink.
class Sampler {
 public:
  // Describes itself to the sink. Throws an Error if the plan cannot be followed; a user's collector that cannot start
  // costs only a note.
  Sampler(const Plan& plan, Sink& sink, const Plugins& plugins = {});
  // Never waits for a collector that is stuck.
  ~Sampler();

  // Takes a first row at once, then ticks until `stop` is called, the watched process ends or one of `ends` can be
  // read, and takes a last row. Each byte from `requests`, if that is not -1, asks for a mark, and its end is ours.
  // Where there is a `count_marks`, that says how many marks some bytes ask for.
  void run(int requests = -1, const std::vector<int>& ends = {},
           const std::function<std::int64_t(std::string_view)>& count_marks = {});

  // These three are called from any thread, and do not wait.
  // From the watched process's getrusage(RUSAGE_CHILDREN), before the first row, a mark or the last row.
  void tell_reaped(std::chrono::microseconds cpu);
  void mark();
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::profile
