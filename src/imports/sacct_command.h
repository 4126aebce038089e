#pragma once

#include <string>

#include "base/subprocess.h"

namespace gauger::imports {

// sacct prints a job's name as it is, bars and line ends included, so a tenant could write whole rows with one.
// Nobody can who does not know the separator.
std::string make_secret_separator();

// Asks for every attempt of every user's jobs that overlap `window`, or for all of them if it is empty.
Invocation sacct_invocation(Interval window, Seconds now, const std::string& separator);

}  // namespace gauger::imports
