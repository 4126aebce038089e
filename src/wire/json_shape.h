#pragma once

#include <cstdint>
#include <string_view>

namespace gauger::wire {

struct ShapeLimits {
  std::size_t depth = SIZE_MAX;
  // Of one object.
  std::size_t members = SIZE_MAX;
  std::size_t objects = SIZE_MAX;
};

// To be asked before JSON is parsed: a tree costs far more than its text, and each member of an ordered object is
// compared with all before it. It does not tell whether the text is JSON.
bool has_shape_within(std::string_view text, const ShapeLimits& most);

}  // namespace gauger::wire
