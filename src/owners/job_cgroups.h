#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gauger::owners {

// Raw job ids.
using JobIds = std::set<std::string>;

// The jobs that have a cgroup on this node: the quickest sign of a start or an end, and one that costs the controller
// nothing.
class JobCgroups {
 public:
  JobCgroups(const std::filesystem::path& sys_root, std::filesystem::path proc_root)
      : root_(sys_root / "fs" / "cgroup"), proc_root_(std::move(proc_root)) {}

  JobIds list(const std::string& node);

 private:
  struct Sluid {
    std::string job;
    int searches = 0;
  };

  std::vector<std::filesystem::path> parents_of_jobs(const std::string& node) const;

  std::filesystem::path root_;
  std::filesystem::path proc_root_;
  std::map<std::string, Sluid> sluids_;
};

}  // namespace gauger::owners
