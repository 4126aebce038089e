#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gauger::wire {

// Unknown, or a value.
using Value = std::variant<std::monostate, std::string, double, std::int64_t, bool>;

// Named values in order: an object in JSON, and a row in CSV.
using Record = std::vector<std::pair<std::string_view, Value>>;

inline Value known(const std::string& name) { return name.empty() ? Value{} : Value{name}; }

template <class Number>
Value known(const std::optional<Number>& number) {
  return number ? Value{*number} : Value{};
}

}  // namespace gauger::wire
