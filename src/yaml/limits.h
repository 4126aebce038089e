#pragma once

#include <filesystem>
#include <string>

namespace gauger::yaml {

// To be called before yaml-cpp makes a tree of `text`. Throws an Error that names `file` if the text nests too deep, or
// stands for too much once its aliases are written out, and a YAML::ParserException if it is not YAML.
void check_limits(const std::string& text, const std::filesystem::path& file);

}  // namespace gauger::yaml
