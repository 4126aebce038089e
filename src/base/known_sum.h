#pragma once

#include <optional>
#include <type_traits>

namespace gauger {

// What is unknown adds nothing, and does not make a sum known.
template <class Number>
void add_known(std::optional<Number>& sum, const std::type_identity_t<std::optional<Number>>& more) {
  if (more) sum = sum.value_or(0) + *more;
}

}  // namespace gauger
