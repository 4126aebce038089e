#include "sampler/srun.h"

#include <unistd.h>

#include <array>

#include "base/environment.h"
#include "base/error.h"
#include "base/host_name.h"
#include "base/hostlist.h"
#include "base/scanning.h"
#include "base/text.h"

namespace gauger::sampler {
namespace {

constexpr Duration kSrunEndPatience{5000};
constexpr std::string_view kError = "srun: error: ";

// Only a shell knows the PID of the program that it is about to become.
constexpr const char* kAsIgnored = R"(exec srun "$@" --ignore $$)";

constexpr std::array kOptions{"--job-name=gauger",
                              // The job's own steps keep all its CPUs, memory and GPUs, and the samplers see them all.
                              "--overlap", "--mem=0", "--cpu-bind=none", "--mpi=none", "--export=ALL",
                              // The rest go on when a task or a node dies.
                              "--kill-on-bad-exit=0", "--no-kill", "--wait=0",
                              // Requests go to every task, and lines come back with the task's number.
                              "--input=all", "--label", "--quiet"};

// srun takes nearly any option from a variable too, and those are set for the job's own steps. The ones that start so
// say where the cluster and the job are.
constexpr std::array<std::string_view, 8> kKeptVariables{
    "SLURM_JOB_ID",       "SLURM_CONF", "SLURM_CLUSTER", "SLURM_WORKING_CLUSTER",
    "SLURM_NODE_ALIASES", "SLURM_JWT",  "SLURM_SACK",    "SLURM_SPANK"};

std::vector<std::string> option_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    const auto starts = [&](std::string_view start) { return name.starts_with(start); };
    if ((starts("SLURM_") || starts("SRUN_") || name == "SLURMD_DEBUG") &&
        std::ranges::none_of(kKeptVariables, starts)) {
      names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace

Allocation find_allocation() {
  Allocation allocation;
  try {
    allocation.nodes = expand_hostlist(environment_variable("SLURM_JOB_NODELIST"));
  } catch (const Error& error) {
    throw Error(std::string("SLURM_JOB_NODELIST: ") + error.what());
  }
  if (environment_variable("SLURM_JOB_ID").empty() || allocation.nodes.empty()) {
    throw Error("sampling every node needs a Slurm allocation, and this is not in one; run it under sbatch or salloc");
  }
  if (!is_on_path("srun")) throw Error("sampling every node needs srun, which is not on PATH");

  // A node's name in Slurm need not be its host name.
  for (const std::string& name :
       {std::string(environment_variable("SLURMD_NODENAME")), full_host_name(), short_host_name()}) {
    const auto ours = std::ranges::find(allocation.nodes, name);
    if (ours == allocation.nodes.end()) continue;
    std::rotate(allocation.nodes.begin(), ours, ours + 1);
    allocation.has_us = true;
    break;
  }
  allocation.home = allocation.has_us ? allocation.nodes.front() : "(none)";
  return allocation;
}

Invocation srun_invocation(const Launch& launch, const Allocation& allocation) {
  Flags flags = launch.flags;
  flags.home = allocation.home;
  Invocation invocation{{"/bin/sh", "-c", kAsIgnored, "srun"}, option_variables(), kSrunEndPatience};
  auto& words = invocation.arguments;
  // Exact counts: a range of nodes with --ntasks-per-node has crashed the controller of Slurm 22.05.
  const std::string count = std::to_string(allocation.nodes.size());
  words.insert(words.end(), {"--nodes=" + count, "--ntasks=" + count});
  words.insert(words.end(), kOptions.begin(), kOptions.end());
  std::ranges::copy(launch.program.arguments, std::back_inserter(words));
  std::ranges::move(words_of(flags), std::back_inserter(words));
  std::ranges::copy(launch.program.environment, std::back_inserter(invocation.environment));
  return invocation;
}

std::optional<TaskLine> parse_task_line(std::string_view line) {
  const auto task = parse_number<std::size_t>(trim(take_before(line, ": ").value_or("")));
  return task ? std::optional<TaskLine>{{*task, line}} : std::nullopt;
}

std::optional<TaskEnds> parse_task_ends(std::string_view line) {
  if (!take_before(line, kError)) return std::nullopt;
  const auto nodes = take_before(line, ": task");
  const auto tasks = take_before(line, " ") ? take_before(line, ": ") : std::nullopt;
  if (!nodes || !tasks) return std::nullopt;
  try {
    TaskEnds ends{.nodes = expand_hostlist(*nodes), .how = printable(line)};
    for (const std::string& task : expand_hostlist("[" + std::string(*tasks) + "]")) {
      ends.tasks.push_back(parse_number<std::size_t>(task).value_or(kMostHosts));
    }
    if (ends.tasks.size() == ends.nodes.size()) return ends;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gauger::sampler
