#pragma once

#include "profile/sampler.h"

namespace gauger::sampler {

// The whole of gauger-sampler, which Python's child runs too. `words` are those after its name. Returns the exit
// status.
int run(const std::vector<std::string>& words, const profile::Plugins& plugins = {});

}  // namespace gauger::sampler
