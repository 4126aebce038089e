#include "views/html.h"

#include <kainjow/mustache.hpp>

#include "base/text.h"

namespace gauger::views {

std::string fill(std::string_view pattern,
                 std::initializer_list<std::pair<std::string_view, std::string_view>> values) {
  namespace mustache = kainjow::mustache;
  mustache::data data;
  for (const auto& [name, value] : values) {
    if (!value.empty()) data.set(std::string(name), std::string(value));
  }
  mustache::mustache form{std::string(pattern)};
  form.set_custom_escape([](const std::string& text) { return mustache::html_escape(printable(text)); });
  return form.render(data);
}

}  // namespace gauger::views
