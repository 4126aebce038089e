#pragma once

#include <functional>
#include <memory>

#include "profile/samples.h"

namespace gauger::sampler {

// One line that describes the sampler, and then one for each row, nested by the columns' dotted names. Notes are no
// lines, and go to `note`. docs/sampler.md specifies it.
std::unique_ptr<profile::Sink> json_line_writer(std::function<void(std::string_view)> write,
                                                std::function<void(std::string_view)> note);

}  // namespace gauger::sampler
