#pragma once

#include <filesystem>

#include "profile/recording.h"

namespace gauger::sampler {

// Its name in a folder of `gauger profile --output`, and in a notebook's bundle.
inline constexpr std::string_view kSamplesFile = "samples.tsv";

// The file appears whole or not at all. Both throw an Error that names the file and the cause.
void save_profile(const profile::Profile& profile, const std::filesystem::path& file);
profile::Profile load_profile(const std::filesystem::path& file);

}  // namespace gauger::sampler
