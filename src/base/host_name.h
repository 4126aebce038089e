#pragma once

#include <string>

namespace gauger {

// Up to its first dot.
std::string short_host_name();

}  // namespace gauger
