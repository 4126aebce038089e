#include "wire/json_shape.h"

#include <vector>

namespace gauger::wire {

bool has_shape_within(std::string_view text, const ShapeLimits& most) {
  // Of each list and object that is open.
  std::vector<std::size_t> members;
  std::size_t objects = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (in_string) {
      if (letter == '\\') ++at;
    } else if (letter == '{' || letter == '[') {
      members.push_back(0);
      if (letter == '{') ++objects;
      if (members.size() > most.depth || objects > most.objects) return false;
    } else if (!members.empty() && (letter == '}' || letter == ']')) {
      members.pop_back();
    } else if (!members.empty() && letter == ':' && ++members.back() > most.members) {
      return false;
    }
  }
  return true;
}

}  // namespace gauger::wire
