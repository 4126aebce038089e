#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gauger::devices {

// The domain, bus and device with which `text` begins, as one number: NVML's `00000000:3B:00.0` is the kernel's
// `0000:3b:00`.
inline std::optional<std::uint64_t> pci_address_in(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon < 4 || colon > 8 || text.size() < colon + 6 || text[colon + 3] != ':') return std::nullopt;
  std::uint64_t address = 0;
  for (const auto part : {text.substr(0, colon), text.substr(colon + 1, 2), text.substr(colon + 4, 2)}) {
    std::uint32_t number = 0;
    if (std::from_chars(part.begin(), part.end(), number, 16).ptr != part.end()) return std::nullopt;
    address = address << 8 | number;
  }
  return address;
}

}  // namespace gauger::devices
