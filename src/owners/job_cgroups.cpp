#include "owners/job_cgroups.h"

#include "base/folder.h"
#include "host/procfs.h"

namespace gauger::owners {
namespace {

namespace fs = std::filesystem;

// A cgroup that was left behind has no step daemon, and each search looks at every process.
constexpr int kMostSearches = 5;

}  // namespace

// A build for several slurmds on one host puts the node's name in the path.
std::vector<fs::path> JobCgroups::parents_of_jobs(const std::string& node) const {
  std::vector<fs::path> parents;
  for (const std::string& top : names_in(root_)) {
    if (top.ends_with(".slice")) {
      parents.push_back(root_ / top / "slurmstepd.scope");
      parents.push_back(root_ / top / (node + "_slurmstepd.scope"));
    } else if (top == "freezer" || top == "devices") {
      for (const fs::path& slurm : {root_ / top / "slurm", root_ / top / ("slurm_" + node)}) {
        for (const std::string& user : names_in(slurm)) {
          if (user.starts_with("uid_")) parents.push_back(slurm / user);
        }
      }
    }
  }
  return parents;
}

JobIds JobCgroups::list(const std::string& node) {
  JobIds jobs;
  std::map<std::string, Sluid> sluids;
  for (const fs::path& parent : parents_of_jobs(node)) {
    for (const std::string& name : names_in(parent)) {
      if (host::is_sluid(name)) {
        sluids[name] = sluids_[name];
      } else if (const auto job = host::slurm_job_of_cgroup(name); !job.empty()) {
        jobs.emplace(job);
      }
    }
  }

  std::optional<std::map<std::string, std::string>> found;
  for (auto& [name, sluid] : sluids) {
    if (sluid.job.empty() && sluid.searches < kMostSearches) {
      if (!found) found = host::jobs_by_sluid(proc_root_);
      sluid = {(*found)[name], sluid.searches + 1};
    }
    if (!sluid.job.empty()) jobs.insert(sluid.job);
  }
  sluids_ = std::move(sluids);
  return jobs;
}

}  // namespace gauger::owners
