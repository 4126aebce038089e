#include "model/facts.h"

#include <array>

namespace gauger {

std::optional<double> Facts::pcie_bytes_per_second() const {
  constexpr std::array kLaneMegabytes{250, 500, 985, 1969, 3938, 7563};
  const int generation = pcie_max_generation.value_or(0);
  if (generation < 1 || generation > std::ssize(kLaneMegabytes) || !pcie_max_width) return std::nullopt;
  return 1e6 * kLaneMegabytes.at(generation - 1) * *pcie_max_width;
}

}  // namespace gauger
