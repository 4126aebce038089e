#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gauger::kube {

// Reads `2`, `32k`, `16Gi`, `1.5M`, `500m` or `1e3`, rounded up as Kubernetes does. The server writes 32000 as `32k`.
// Nothing if it is no quantity, is negative, or does not fit.
std::optional<std::int64_t> whole_quantity(std::string_view text);
// The same in thousandths, as CPUs are counted.
std::optional<std::int64_t> thousandths_quantity(std::string_view text);

}  // namespace gauger::kube
