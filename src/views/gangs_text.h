#pragma once

#include "gang/watcher.h"

namespace gauger::views {

// One line for each gang, those that waste or wait first.
std::string gangs_text(const gang::Survey& survey);
// One gang, with its rules and its members.
std::string gang_text(const gang::GangStatus& gang, Instant now);

}  // namespace gauger::views
