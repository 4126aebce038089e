#include "model/device.h"

#include <algorithm>
#include <array>

namespace gauger {
namespace {

constexpr std::array<std::string_view, 4> kHealthNames{"unknown", "healthy", "warning", "failure"};

}  // namespace

std::string_view to_string(Health health) { return kHealthNames.at(static_cast<std::size_t>(health)); }

Health health_named(std::string_view name) {
  const auto* found = std::ranges::find(kHealthNames, name);
  return found == kHealthNames.end() ? Health::kUnknown : static_cast<Health>(found - kHealthNames.begin());
}

}  // namespace gauger
