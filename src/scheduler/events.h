#pragma once

#include "scheduler/options.h"
#include "scheduler/picture.h"
#include "scheduler/scribe.h"

// In a dry run they are logged. They must not outlive `options`.
namespace gauger::scheduler {

// Why pods wait, what is malformed, and which gangs are left partial.
std::vector<Write> events_of(const Picture& picture, const Options& options);
// One for each gang of a finished release. `planned` is how many pods that had.
std::vector<Write> events_of_release(const std::vector<gang::Release::Placement>& placed, std::size_t planned,
                                     const Options& options);

}  // namespace gauger::scheduler
