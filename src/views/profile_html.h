#pragma once

#include "profile/settings.h"
#include "views/profile_figures.h"

namespace gauger::views {

// The report, with the plots of the settings' default subsets. Its size does not grow with the run's length.
std::string profile_html(const ProfiledRun& run, const profile::Profile& recorded, const profile::Settings& settings);

}  // namespace gauger::views
