#pragma once

#include "views/profile_figures.h"

namespace gauger::views {

// For a terminal, after the command's own output.
std::string profile_text(const ProfiledRun& run);

}  // namespace gauger::views
