#pragma once

#include <string_view>

namespace gauger {

std::string_view version();

}  // namespace gauger
