#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "profile/level.h"

namespace gauger::profile {

inline constexpr Duration kShortestInterval{10};
inline constexpr Duration kLongestInterval = std::chrono::minutes{1};
inline constexpr Duration kLongestCollectorInterval = std::chrono::hours{1};

inline constexpr auto kBuiltInCollectors =
    std::to_array<std::string_view>({"cpu", "memory", "io", "network", "gpu", "pss"});

struct CollectorChoice {
  // One of kBuiltInCollectors, or the name that a user gave their own.
  std::string name;
  // If it is to be read less often than at every tick.
  std::optional<Duration> interval;
  // A user's has one of these: a shared library, or `MODULE:CLASS`, where the module may be a file's absolute path.
  std::filesystem::path library;
  std::string python;
  std::map<std::string, std::string> options;

  bool is_users() const { return !library.empty() || !python.empty(); }
  bool operator==(const CollectorChoice&) const = default;
};

// What to sample.
struct Plan {
  int pid = 0;
  // Leaves the process's own use out of every level but `system`, but not that of the children it has waited for.
  bool descendants_only = false;
  // These and their descendants are the monitor's helpers, and count at no level but `system`. So does a sampler that
  // is a process of its own.
  std::vector<int> ignored;
  Duration interval = std::chrono::seconds{1};
  std::vector<Level> levels{Level::kProcess};
  std::vector<CollectorChoice> collectors{{"cpu"}, {"memory"}, {"io"}, {"network"}, {"gpu"}};
  std::filesystem::path proc_root = "/proc";
  std::filesystem::path sys_root = "/sys";

  bool has(Level level) const { return std::ranges::find(levels, level) != levels.end(); }
  // Null if it is off.
  const CollectorChoice* collector(std::string_view name) const {
    const auto found = std::ranges::find(collectors, name, &CollectorChoice::name);
    return found == collectors.end() ? nullptr : &*found;
  }
  bool operator==(const Plan&) const = default;
};

}  // namespace gauger::profile
