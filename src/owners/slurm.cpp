#include "owners/slurm.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "owners/slurm_thread.h"

namespace gauger::owners {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestAnswer = 64 << 20;

fs::path find_conf() {
  for (const auto* program : {"scontrol", "sinfo", "squeue"}) {
    if (!is_on_path(program)) throw NotFound(std::string(program) + " is not on PATH");
  }
  // The last is where slurmd keeps what the controller sends to a configless node.
  std::vector<fs::path> files{"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf",
                              "/opt/slurm/etc/slurm.conf", "/run/slurm/conf/slurm.conf"};
  if (const std::string_view named = environment_variable("SLURM_CONF"); !named.empty()) files = {named};
  for (const fs::path& file : files) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) return file.parent_path();
  }
  throw NotFound("there is no " + printable(files.front().string()) + "; if Slurm keeps it elsewhere, set SLURM_CONF");
}

}  // namespace

std::unique_ptr<Scheduler> watch_slurm(const SlurmOptions& options) {
  const SlurmInstallation slurm{find_conf,
                                [](const Invocation& invocation) { return output_of(invocation, kLongestAnswer); }};
  return poll_in_background(std::make_unique<SlurmNode>(options, slurm, system_clock()));
}

}  // namespace gauger::owners
