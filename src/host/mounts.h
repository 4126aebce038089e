#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gauger::host {

// A line of /proc/PID/mountinfo.
struct Mount {
  // The part of the file system that is shown, and where.
  std::filesystem::path root;
  std::filesystem::path point;
  std::string type;
  std::vector<std::string> options;
};

std::vector<Mount> parse_mounts(std::string_view text);

// Whether the procfs at `point` keeps other users' processes from a reader without privilege.
bool hides_processes(const std::vector<Mount>& mounts, const std::filesystem::path& point);

// The folder of a process's cgroup, and then those above it as far as they are mounted; none if it is not. `cgroups` is
// the text of /proc/PID/cgroup. `controller` names a hierarchy of cgroup v1, or is empty for that of v2.
std::vector<std::filesystem::path> cgroup_folders(const std::vector<Mount>& mounts, std::string_view cgroups,
                                                  std::string_view controller);

}  // namespace gauger::host
