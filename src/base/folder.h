#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gauger {

// As many of a folder's entries as can be read, in no order. Folders in /proc and /sys may vanish at any moment.
std::vector<std::string> names_in(const std::filesystem::path& folder);

}  // namespace gauger
