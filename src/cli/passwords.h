#pragma once

#include <string>
#include <string_view>

namespace gauger::cli {

// A message may repeat a mistyped argument. This puts `***` for what looks like a password in it: the middle of
// `USER:PASSWORD@HOST`, and the value of `password=`.
std::string without_passwords(std::string_view message);

}  // namespace gauger::cli
