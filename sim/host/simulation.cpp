#include "sim/host/simulation.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "devices/library.h"
#include "sim/host/made_up.h"

namespace gauger::sim {
namespace {

namespace fs = std::filesystem;

// Returns the stand-in's path.
std::string attach(const std::string& name, const std::shared_ptr<Stage>& stage) {
  std::string path = installation_folder() / "lib/gauger/sim" / name;
  const devices::Library library({path});
  if (!library || !library.is_stand_in()) {
    throw Error("cannot load the stand-in driver " + (library.defect().empty() ? path : library.defect()) +
                "; build or install gauger again");
  }
  reinterpret_cast<Attach*>(library.find("gauger_stand_in"))(stage);
  return path;
}

}  // namespace

fs::path find_scenario(const std::string& name) {
  std::error_code ignored;
  if (name.find('/') != std::string::npos || fs::is_regular_file(name, ignored)) return name;
  const fs::path folder = installation_folder() / "share/gauger/scenarios";
  std::vector<std::string> shipped;
  for (const auto& file : fs::directory_iterator(folder, ignored)) {
    if (file.path().stem() == name) return file.path();
    shipped.push_back(file.path().stem());
  }
  std::ranges::sort(shipped);
  throw Error("there is no scenario " + quote(name) + "; give a file, or one of those in " + folder.string() + ": " +
              join(shipped, ", "));
}

struct Simulation::State {
  std::shared_ptr<Stage> stage;
  devices::Libraries libraries;
};

Simulation::Simulation(const std::string& scenario, const Clock& clock) : state_(std::make_unique<State>()) {
  state_->stage = std::make_shared<Stage>(find_scenario(scenario), clock);
  for (std::string* name : {&state_->libraries.nvml, &state_->libraries.dcmi}) *name = attach(*name, state_->stage);
}

Simulation::~Simulation() { state_->stage->stop(); }

devices::Libraries Simulation::libraries() const { return state_->libraries; }

std::string Simulation::node() const { return state_->stage->scene().scenario->node; }

std::unique_ptr<ProcessTable> Simulation::processes(std::unique_ptr<ProcessTable> host) const {
  return made_up_processes(state_->stage, std::move(host));
}

std::unique_ptr<Scheduler> Simulation::scheduler() const {
  return state_->stage->scene().scenario->has_scheduler ? made_up_jobs(state_->stage) : nullptr;
}

}  // namespace gauger::sim
