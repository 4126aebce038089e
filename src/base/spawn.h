#pragma once

#include <array>

#include "base/subprocess.h"

namespace gauger {

enum class Session { kOurs, kOwn };

// Starts the program and returns its PID, or throws an Error. `streams` become its standard input, output and error;
// -1 is /dev/null.
int spawn(const Invocation& invocation, const std::array<int, 3>& streams, Session session);

}  // namespace gauger
