#pragma once

#include "profile/settings.h"
#include "settings/settings.h"

namespace gauger::settings {

// The `profile` section of the file that `load` reads. Throws an Error with the file, the line and the cause.
profile::Settings read_profile_settings(const Flags& flags, const Environment& environment);

}  // namespace gauger::settings
