#include "profile/level.h"

#include "base/error.h"
#include "base/text.h"

namespace gauger::profile {

std::string_view to_string(Level level) {
  static constexpr std::array<std::string_view, kLevels.size()> kNames{"process", "user", "slurm", "system"};
  return kNames.at(static_cast<std::size_t>(level));
}

Level level_named(std::string_view name) {
  for (const Level level : kLevels) {
    if (to_string(level) == name) return level;
  }
  throw UsageError(quote(name) + " is no level; use process, user, slurm or system");
}

}  // namespace gauger::profile
