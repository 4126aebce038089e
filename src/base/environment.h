#pragma once

#include <cstdlib>
#include <string_view>

namespace gauger {

// Empty if it is not set. It lasts until somebody changes the environment, which gauger never does.
inline std::string_view environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace gauger
