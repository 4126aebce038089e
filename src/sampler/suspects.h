#pragma once

#include <array>
#include <csignal>

#include "profile/plan.h"

namespace gauger::sampler {

// Those that a program's own code brings on it.
inline constexpr std::array kCrashSignals{SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

// The end of a message about a sampler that has crashed, which names the user's collectors in C. Empty if there are
// none.
std::string suspects_in(const profile::Plan& plan);

}  // namespace gauger::sampler
