#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace gauger::views {

// Fills in a Mustache template. `{{name}}` is made printable and escaped, so its value may be anybody's words.
// `{{{name}}}` takes HTML as it is, and `{{#name}}` is left out if the value is empty.
std::string fill(std::string_view pattern, std::initializer_list<std::pair<std::string_view, std::string_view>> values);

}  // namespace gauger::views
