#pragma once

#include <array>
#include <string_view>

namespace gauger::profile {

// Whose use is added up: a process with its descendants, its user's processes, its Slurm job's, or the whole node.
enum class Level { kProcess, kUser, kSlurm, kSystem };

inline constexpr std::array kLevels{Level::kProcess, Level::kUser, Level::kSlurm, Level::kSystem};

std::string_view to_string(Level level);
// Throws UsageError.
Level level_named(std::string_view name);

}  // namespace gauger::profile
