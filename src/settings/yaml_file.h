#pragma once

#include "settings/places.h"

namespace gauger::settings {

// Reads `settings.file` into `settings`. Throws an Error with the file, the line and the cause.
void read_yaml_file(Settings& settings, const Places& places);

}  // namespace gauger::settings
