#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "devices/monitor.h"
#include "model/allocation.h"
#include "model/process.h"

namespace gauger::sim {

// `name` if it is a file, and else the file of the scenario that ships under it. Throws an Error if there is none.
std::filesystem::path find_scenario(const std::string& name);

// What `--simulate` needs: the stand-in drivers playing a scenario, and the scenario's made-up users and jobs.
// It outlives whatever it hands out. A process plays one at a time. The stand-ins stay loaded and then answer to the
// vendors' library names, so read any real devices first.
class Simulation {
 public:
  // `scenario` is a file, or the name of one that ships with gauger. It starts now, and follows `clock`.
  // Throws an Error with the file, line and cause.
  Simulation(const std::string& scenario, const Clock& clock);
  ~Simulation();

  devices::Libraries libraries() const;

  // The scenario's name for its node; empty if it has none.
  std::string node() const;

  // Answers for the made-up processes, and leaves those with real PIDs to `host`.
  std::unique_ptr<ProcessTable> processes(std::unique_ptr<ProcessTable> host) const;

  // Null if the scenario has no jobs.
  std::unique_ptr<Scheduler> scheduler() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::sim
