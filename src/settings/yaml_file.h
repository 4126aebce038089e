#pragma once

#include "profile/node.h"
#include "settings/places.h"

namespace gauger::settings {

// The one that the flag or the variable names, else the first that exists, else none.
std::filesystem::path file_to_read(const Flags& flags, const Environment& environment, const Places& places);

// Reads `settings.file` into `settings`, and returns its `profile` section, which only the profiler looks into.
// Throws an Error with the file, the line and the cause.
profile::Node read_yaml_file(Settings& settings, const Places& places);

}  // namespace gauger::settings
