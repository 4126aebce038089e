#pragma once

#include <string>

namespace gauger {

std::string full_host_name();
// Up to its first dot.
std::string short_host_name();

}  // namespace gauger
