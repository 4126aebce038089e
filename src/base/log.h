#pragma once

#include <string_view>

namespace gauger {

// One line on standard error, safe on a terminal. Called from any thread.
void log_line(std::string_view message);

}  // namespace gauger
