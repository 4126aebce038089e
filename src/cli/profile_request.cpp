#include "cli/profile_request.h"

#include <unistd.h>

#include <csignal>
#include <future>

#include "base/duration_range.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "modes/modes.h"
#include "settings/profile_section.h"
#include "sim/host/simulation.h"

namespace gauger::cli {
namespace {

using profile::Level;

constexpr Duration kUsualInterval{100};

Duration interval_named(std::string_view text) {
  return parse_duration_between(text, profile::kShortestInterval, profile::kLongestInterval);
}

std::filesystem::path path_named(std::string_view text) {
  if (text.empty()) throw UsageError("the path is empty");
  return text;
}

template <class Value>
Value flag_or(const Arguments& arguments, const std::string& name, Value (*read)(std::string_view),
              const Value& usual = {}) {
  return arguments.has(name) ? naming_flag(name, [&] { return read(arguments.value(name)); }) : usual;
}

void choose_levels(const Arguments& arguments, ProfileRequest& request) {
  const bool is_in_job = !environment_variable("SLURM_JOB_ID").empty();
  const bool all_nodes = arguments.has("all-nodes");
  request.level = flag_or(arguments, "level", profile::level_named, all_nodes ? Level::kSlurm : Level::kProcess);
  if (!is_in_job && (all_nodes || request.level == Level::kSlurm)) {
    throw UsageError(std::string(all_nodes ? "--all-nodes" : "--level slurm") +
                     " needs a Slurm allocation, and SLURM_JOB_ID is not set; run it under salloc or sbatch");
  }
  if (all_nodes) request.monitor.kind = sampler::MonitorKind::kSlurm;
  auto& levels = request.monitor.plan.levels;
  levels.clear();
  std::ranges::copy_if(profile::kLevels, std::back_inserter(levels), [&](Level level) {
    // One file serves inside and outside of jobs.
    const bool is_set = std::ranges::count(request.settings.levels, level) > 0 && (level != Level::kSlurm || is_in_job);
    return is_set || level == request.level;
  });

  const int nodes = parse_number<int>(environment_variable("SLURM_JOB_NUM_NODES")).value_or(1);
  if (is_in_job && !all_nodes && nodes > 1) {
    request.notes.push_back("this is one of the allocation's " + count_of(nodes, "node") +
                            "; --all-nodes covers every one");
  }
}

// The stand-in drivers are the samplers' alone.
std::vector<std::string> environment_to_play(const std::string& scenario) {
  const std::filesystem::path file = std::filesystem::absolute(sim::find_scenario(scenario));
  // It throws here for a mistake in the file, which a sampler would take for a node without devices.
  const sim::Simulation trial(file, system_clock());
  std::string folders = std::filesystem::path(trial.libraries().nvml).parent_path();
  if (const auto ours = environment_variable("LD_LIBRARY_PATH"); !ours.empty()) folders.append(":").append(ours);
  return {"LD_LIBRARY_PATH=" + folders, "GAUGER_SCENARIO=" + file.string()};
}

// The samplers are children of the thread that starts them, for as long as it lives. So the main thread, which waits
// for any child of its own, never takes their status from the monitor.
sampler::Monitor& start_on_own_thread(const sampler::MonitorOptions& options) {
  std::promise<sampler::Monitor*> promise;
  auto started = promise.get_future();
  std::thread([&options, promise = std::move(promise)]() mutable {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    try {
      sampler::Monitor monitor(options);
      promise.set_value(&monitor);
      while (true) ::pause();
    } catch (const std::exception&) {
      promise.set_exception(std::current_exception());
    }
  }).detach();
  return *started.get();
}

}  // namespace

ProfileRequest read_profile_request(const Arguments& arguments) {
  ProfileRequest request{.command = arguments.values("command"), .as_json = arguments.format() == "json"};
  if (request.command.empty()) throw UsageError("there is no command to run; try `gauger profile -- python3 train.py`");
  request.output = flag_or(arguments, "output", path_named);
  request.summary = flag_or(arguments, "summary", path_named);
  request.scenario = modes::scenario_of(arguments.flags());
  request.settings = settings::read_profile_settings(arguments.flags(), settings::current_environment());
  request.monitor.sampler = installation_folder() / "bin/gauger-sampler";
  request.monitor.plan = {
      .pid = ::getpid(),
      .descendants_only = true,
      .interval = flag_or(arguments, "interval", interval_named, request.settings.interval.value_or(kUsualInterval)),
      .collectors = request.settings.collectors};
  choose_levels(arguments, request);
  return request;
}

sampler::Monitor& start_monitor(ProfileRequest& request) {
  if (!request.scenario.empty()) request.monitor.environment = environment_to_play(request.scenario);
  try {
    return start_on_own_thread(request.monitor);
  } catch (const Error& error) {
    const auto is_python = [](const profile::CollectorChoice& collector) { return !collector.python.empty(); };
    if (std::erase_if(request.monitor.plan.collectors, is_python) == 0) throw;
    request.notes.push_back(
        std::string("the Python collectors are left out, and need a python3 on PATH that can import gauger: ") +
        error.what());
  }
  return start_on_own_thread(request.monitor);
}

}  // namespace gauger::cli
