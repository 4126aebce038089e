#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/file.h"
#include "host/cgroup.h"
#include "host/proc_text.h"

namespace gauger::host {

// A process's folder, held open. Once the process has ended every read fails, even if its number is in use again.
class ProcessFolder {
 public:
  ProcessFolder(const std::filesystem::path& proc_root, const std::string& pid);

  std::optional<Stat> stat() const;
  std::optional<unsigned> real_uid() const;
  Placement placement(const Stat& stat, std::string_view own_container) const;
  std::string step_daemon_job() const;
  // Only root can tell, but then no name or title can deceive it.
  bool is_roots_step_daemon() const;
  // It runs a helper's program, from a file that only root can have put there.
  bool runs_installed_helper() const;

 private:
  std::optional<std::string> read(const std::filesystem::path& name) const;
  std::string program() const;

  std::filesystem::path path_;
  Descriptor folder_;
};

// One read, with no folder held.
std::optional<Stat> read_stat(const std::filesystem::path& proc_root, int pid);

// The id of the container that we run in; empty if there is none, or if our cgroup namespace hides it.
std::string own_container(const std::filesystem::path& proc_root);

// Whether `proc_root` numbers processes as the drivers do.
bool shows_host_pids(const std::filesystem::path& proc_root);

// The job whose step daemon a process descends from; empty if there is none. Slurm's only trace without job cgroups.
std::string job_by_ancestry(const std::filesystem::path& proc_root, Stat stat);

// The raw id of each SLUID that has a step daemon here. It looks at every process.
std::map<std::string, std::string> jobs_by_sluid(const std::filesystem::path& proc_root);

}  // namespace gauger::host
